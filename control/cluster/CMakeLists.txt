tactus_layer(cluster
    SOURCES abandon.cpp agones.cpp cluster_config.cpp cluster_locks.cpp host_directory.cpp
            lease.cpp peers.cpp placement.cpp public_address.cpp reconnect_cache.cpp redis.cpp
            settings.cpp vacancies.cpp
    USES http storage
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::hiredis Threads::Threads)
