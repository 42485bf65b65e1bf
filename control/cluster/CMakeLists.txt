tactus_layer(cluster
    SOURCES abandon.cpp agones.cpp cluster_config.cpp cluster_locks.cpp host_directory.cpp
            lease.cpp peers.cpp placement.cpp public_address.cpp reconnect_cache.cpp redis.cpp
            redis/connections.cpp redis/tls.cpp redis/topology.cpp redis/url.cpp
            settings.cpp vacancies.cpp
    USES http storage
    LIBRARIES Boost::headers fmt::fmt nlohmann_json::nlohmann_json PkgConfig::gnutls
              PkgConfig::hiredis Threads::Threads)
