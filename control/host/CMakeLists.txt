tactus_layer(host
    SOURCES notice_log.cpp server.cpp config/dpdk_config.cpp config/server_config.cpp
            matches/balance.cpp matches/match_capture.cpp matches/match_lifecycle.cpp matches/checkpointer.cpp
            matches/match_directory.cpp matches/migrator.cpp matches/restart.cpp matches/seat_index.cpp
            matches/host_status.cpp matches/travel_service.cpp matches/watchdog.cpp metrics/metrics.cpp
            metrics/metric_samples.cpp routes/game_data.cpp routes/host_api.cpp routes/host_matches.cpp
            routes/host_recordings.cpp routes/host_tickets.cpp routes/host_views.cpp
    USES api maps
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::prometheus Threads::Threads)
