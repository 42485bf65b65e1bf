tactus_layer(control
    SOURCES keys.cpp map_catalog.cpp match_directory.cpp metrics.cpp server.cpp
            travel.cpp
            config/level_config.cpp config/map_config.cpp config/rules_config.cpp
            config/dpdk_config.cpp config/server_config.cpp
    APART api.cpp
    USES shard config_file history http log tiled
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::prometheus Threads::Threads)

tactus_layer(log SOURCES log.cpp USES config_file match LIBRARIES fmt::fmt spdlog::spdlog)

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
    SOURCES text.cpp config/section.cpp config/syntax.cpp config/table.cpp config/text_file.cpp
            config/toml_reader.cpp config/value.cpp
    USES udp
    LIBRARIES fmt::fmt tomlplusplus::tomlplusplus)

tactus_layer(http
    SOURCES http/client.cpp http/message.cpp http/server.cpp http/url.cpp http/wire.cpp
    USES config_file
    LIBRARIES Boost::headers fmt::fmt Threads::Threads)
