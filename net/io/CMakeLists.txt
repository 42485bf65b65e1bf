# What a game client links: plain sockets and the machine's clock.
if(WIN32)
    tactus_layer(udp PORTABLE SOURCES udp_socket_windows.cpp USES core LIBRARIES ws2_32)
else()
    tactus_layer(udp PORTABLE
        SOURCES address_text.cpp descriptor.cpp system_clock.cpp udp_socket.cpp
        USES core)
endif()

# And the rest that it needs of its machine. These call libraries that throw, and catch it all.
set(client_sources client/background_loop.cpp client/map_files.cpp client/name_lookup.cpp
                   client/websocket.cpp)
target_sources(tactus_udp PRIVATE ${client_sources})
set_source_files_properties(${client_sources} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-fexceptions;${TACTUS_COLD_OPTIONS}")
target_link_libraries(tactus_udp PRIVATE -pthread ${CMAKE_DL_LIBS} $<$<BOOL:${WIN32}>:mswsock>)

# Boost's headers serve every target, so a cross compiler is given the machine's own, through links
# that show it nothing else. websocket.cpp renames the namespace, and with it a few includes.
find_path(TACTUS_BOOST_DIR boost/beast/websocket/stream.hpp PATHS /usr/include
          NO_CMAKE_FIND_ROOT_PATH)
if(TACTUS_BOOST_DIR)
    set(boost_links ${CMAKE_CURRENT_BINARY_DIR}/boost-headers)
    file(MAKE_DIRECTORY ${boost_links})
    foreach(name boost tactus_boost)
        file(CREATE_LINK ${TACTUS_BOOST_DIR}/boost ${boost_links}/${name} SYMBOLIC)
    endforeach()
    target_include_directories(tactus_udp SYSTEM PRIVATE ${boost_links})
    set_property(SOURCE client/websocket.cpp PROPERTY COMPILE_DEFINITIONS TACTUS_HAS_BEAST
                 $<$<BOOL:${WIN32}>:_WIN32_WINNT=0x0a00>)
    # Its templates make more sections than a plain Windows object can have.
    set_property(SOURCE client/websocket.cpp APPEND PROPERTY COMPILE_OPTIONS
                 $<$<BOOL:${MINGW}>:-Wa,-mbig-obj>)
else()
    message(WARNING "Boost's headers were not found, so clients cannot fall back to a WebSocket. "
                    "Install libboost-dev, or give -DTACTUS_BOOST_DIR=FOLDER")
endif()

if(NOT TACTUS_SERVER)
    return()
endif()

tactus_layer(io
    SOURCES dpdk_link.cpp dpdk_module.cpp local_addresses.cpp make_transport.cpp network.cpp
            optional_module.cpp simulated_network.cpp socket_group.cpp socket_transport.cpp
            uring.cpp uring_buffers.cpp uring_transport.cpp
            kernel_interfaces.cpp xdp_link.cpp xdp_module.cpp
            ethernet/checksum.cpp ethernet/ethernet_transport.cpp ethernet/interface.cpp
            ethernet/link_control.cpp ethernet/neighbours.cpp ethernet/shared_card_transport.cpp
    USES core udp
    LIBRARIES PkgConfig::uring ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:Tactus::private_fast_aes>)

if(TARGET PkgConfig::dpdk)
    add_subdirectory(dpdk)
endif()
if(TACTUS_HAS_XDP)
    add_subdirectory(xdp)
endif()
