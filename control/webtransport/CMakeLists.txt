tactus_layer(webtransport HOT
    SOURCES generated_certificates.cpp http3.cpp quic_connection.cpp quic_endpoint.cpp
            quic_socket.cpp session.cpp webtransport_server.cpp
    USES http
    LIBRARIES PkgConfig::gnutls PkgConfig::nettle PkgConfig::nghttp3 PkgConfig::ngtcp2
              Threads::Threads)
