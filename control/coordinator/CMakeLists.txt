tactus_layer(coordinator
    SOURCES browser_locator.cpp coordinator.cpp coordinator_api.cpp locator.cpp failover.cpp
            join_router.cpp match_lister.cpp
    USES host
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
