tactus_layer(http
    SOURCES beast_messages.cpp client.cpp curl_session.cpp lane_pool.cpp message.cpp origin.cpp
            pages.cpp server.cpp tunnel.cpp url.cpp
            tls/certificate.cpp tls/live_tls.cpp tls/session.cpp
    APART websocket_server.cpp
    USES shard support
    LIBRARIES Boost::headers fmt::fmt nlohmann_json::nlohmann_json PkgConfig::curl PkgConfig::gnutls
              Threads::Threads)
