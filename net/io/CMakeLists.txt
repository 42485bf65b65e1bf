# What a game client links: plain sockets and the machine's clock.
if(WIN32)
    tactus_layer(udp PORTABLE SOURCES udp_socket_windows.cpp USES core LIBRARIES ws2_32)
else()
    tactus_layer(udp PORTABLE
        SOURCES address_text.cpp descriptor.cpp system_clock.cpp udp_socket.cpp
        USES core)
endif()

if(NOT TACTUS_SERVER)
    return()
endif()

tactus_layer(io
    SOURCES dpdk_link.cpp dpdk_module.cpp make_transport.cpp network.cpp simulated_network.cpp
            socket_group.cpp socket_transport.cpp uring.cpp uring_buffers.cpp uring_transport.cpp
            ethernet/checksum.cpp ethernet/ethernet_transport.cpp ethernet/interface.cpp
            ethernet/link_control.cpp ethernet/neighbours.cpp
    USES core udp
    LIBRARIES PkgConfig::uring ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:Tactus::private_fast_aes>)

if(TARGET PkgConfig::dpdk)
    add_subdirectory(dpdk)
endif()
