tactus_layer(host
    SOURCES browser_access.cpp host_uploads.cpp notice_log.cpp server.cpp
            config/dpdk_config.cpp config/listener_config.cpp config/server_config.cpp
            config/xdp_config.cpp
            matches/balance.cpp matches/capture_source.cpp matches/checkpointer.cpp
            matches/first_world.cpp matches/frozen_match.cpp matches/host_status.cpp
            matches/live_matches.cpp matches/match_builder.cpp matches/match_capture.cpp
            matches/match_footprint.cpp matches/match_lifecycle.cpp matches/match_pages.cpp
            matches/match_registry.cpp matches/match_starter.cpp matches/memory_budget.cpp
            matches/memory_limits.cpp matches/migrator.cpp matches/own_rules.cpp
            matches/ownership_audit.cpp matches/restart.cpp matches/seat_index.cpp
            matches/shutdown.cpp matches/travel_service.cpp matches/watchdog.cpp
            matches/world_copier.cpp metrics/metric_samples.cpp metrics/metrics.cpp
            routes/admin_routes.cpp routes/change_routes.cpp routes/game_data.cpp
            routes/host_api.cpp routes/join_keys.cpp routes/join_routes.cpp routes/match_answers.cpp
            routes/party.cpp routes/peer_routes.cpp routes/profile_routes.cpp
            routes/query_routes.cpp routes/recording_routes.cpp routes/roster.cpp
            routes/seat_finder.cpp routes/ticket_routes.cpp routes/world_json.cpp
    USES api maps webtransport
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::prometheus Threads::Threads)
