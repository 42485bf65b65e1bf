# What a game client links: plain sockets and the machine's clock.
tactus_layer(udp PORTABLE
    SOURCES address_text.cpp descriptor.cpp system_clock.cpp udp_socket.cpp
    USES core)

tactus_layer(io
    SOURCES make_transport.cpp simulated_network.cpp socket_group.cpp socket_transport.cpp
            uring.cpp uring_buffers.cpp uring_transport.cpp
    USES core udp
    LIBRARIES PkgConfig::uring)
