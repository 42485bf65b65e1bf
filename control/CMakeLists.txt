tactus_layer(control
    SOURCES metrics.cpp notice_log.cpp readings.cpp server.cpp
            coordinator/coordinator.cpp coordinator/locator.cpp coordinator/rescuer.cpp
    USES api websocket
    LIBRARIES fmt::fmt PkgConfig::prometheus Threads::Threads)

tactus_layer(api
    SOURCES api/answers.cpp api/body.cpp api/coordinator_api.cpp api/game_data.cpp api/host_api.cpp
            api/host_matches.cpp api/host_recordings.cpp api/host_tickets.cpp
            api/host_views.cpp web/pages.cpp
            api/recording_finder.cpp api/requests.cpp api/router.cpp
    USES config hosting
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)

tactus_layer(hosting
    SOURCES hosting/balance.cpp hosting/capture.cpp hosting/custodian.cpp hosting/keeper.cpp
            hosting/match_directory.cpp hosting/mover.cpp hosting/restart.cpp hosting/seat_index.cpp
            hosting/standing.cpp hosting/travel.cpp recovery/watchdog.cpp
            recording/recorder.cpp recording/recording_folder.cpp
    USES cluster replay shard
    LIBRARIES fmt::fmt Threads::Threads)

tactus_layer(cluster
    SOURCES keys.cpp
            cluster/fleet.cpp cluster/lease.cpp cluster/peers.cpp cluster/placement.cpp
            cluster/reconnect_cache.cpp cluster/redis.cpp cluster/settings.cpp
            recovery/abandon.cpp recovery/checkpoint.cpp recovery/checkpoint_folder.cpp
            recovery/crash_record.cpp recovery/data_folder.cpp
    USES config_file history http log
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::hiredis PkgConfig::zstd)

tactus_layer(config
    SOURCES map_catalog.cpp
            config/cluster_config.cpp config/dpdk_config.cpp config/level_config.cpp
            config/map_config.cpp config/rules_config.cpp config/server_config.cpp
    USES cluster config_file shard tiled
    LIBRARIES fmt::fmt)

tactus_layer(log SOURCES log.cpp USES config_file LIBRARIES fmt::fmt spdlog::spdlog)

tactus_layer(websocket
    SOURCES web/websocket_server.cpp
    USES http shard
    LIBRARIES Boost::headers Threads::Threads)

tactus_layer(agones SOURCES agones.cpp USES http log
             LIBRARIES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

add_subdirectory(history)

tactus_layer(tiled
    SOURCES tiled/element.cpp tiled/files.cpp tiled/importer.cpp tiled/shape.cpp tiled/terrain.cpp
            tiled/tile_data.cpp tiled/tiled_config.cpp tiled/tileset.cpp tiled/xml.cpp
    APART tiled/json.cpp
    USES config_file sim
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::sodium PkgConfig::zstd
              pugixml::pugixml ZLIB::ZLIB)

# These know nothing of the engine, so a change to it does not compile them again.
tactus_layer(config_file
    SOURCES bundled_files.cpp text.cpp
 config/section.cpp config/syntax.cpp config/table.cpp config/text_file.cpp
            config/toml_reader.cpp config/value.cpp
    USES udp
    LIBRARIES fmt::fmt tomlplusplus::tomlplusplus)

tactus_layer(http
    SOURCES http/client.cpp http/message.cpp http/server.cpp http/url.cpp http/wire.cpp
            web/origin.cpp
    USES config_file
    LIBRARIES Boost::headers fmt::fmt Threads::Threads)
