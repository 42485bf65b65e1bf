# What `cmake --install` puts where, in four components, and the Debian package of each.
include(CMakePackageConfigHelpers)

# ---- server
set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/tactus.1.gz ${generated}/tactus
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
    COMMAND tactus completion > ${generated}/tactus
    COMMAND tactus manual > ${generated}/tactus.1
    COMMAND gzip -9nf ${generated}/tactus.1
    DEPENDS tactus)
add_custom_target(shell_help ALL DEPENDS ${generated}/tactus.1.gz)

# Only a package, whose prefix is /usr, writes outside its prefix.
set(TACTUS_CONFIG_DIR share/tactus CACHE STRING "Where the server's example config is installed")

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME server)
install(TARGETS tactus DESTINATION bin)
install(DIRECTORY configs/maps configs/scenarios DESTINATION share/tactus)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/build/pages DESTINATION share/tactus OPTIONAL)
install(DIRECTORY deploy/grafana deploy/prometheus DESTINATION share/tactus)
install(FILES deploy/systemd/60-tactus.conf DESTINATION share/tactus)
install(FILES configs/server.toml DESTINATION ${TACTUS_CONFIG_DIR})
install(FILES deploy/systemd/tactus@.service deploy/systemd/tactus-coordinator.service
        DESTINATION lib/systemd/system)
install(FILES ${generated}/tactus.1.gz DESTINATION share/man/man1)
install(FILES ${generated}/tactus DESTINATION share/bash-completion/completions)
install(DIRECTORY docs DESTINATION share/doc/tactus)
install(FILES README.md DESTINATION share/doc/tactus)
# With all that the manual links to.
file(GLOB pages docs/*.md)
foreach(page ${pages})
    file(READ ${page} text)
    string(REGEX MATCHALL "\\(\\.\\./[^)#]+" links "${text}")
    list(TRANSFORM links REPLACE "^\\(\\.\\./" "")
    foreach(link ${links})
        cmake_path(GET link PARENT_PATH folder)
        if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${link})
            install(DIRECTORY ${link} DESTINATION share/doc/tactus/${folder} USE_SOURCE_PERMISSIONS
                    PATTERN build EXCLUDE)
        else()
            install(FILES ${link} DESTINATION share/doc/tactus/${folder})
        endif()
    endforeach()
endforeach()
install(FILES LICENSE DESTINATION share/doc/tactus RENAME copyright)

# ---- dpdk
if(TARGET tactus_dpdk)
    install(TARGETS tactus_dpdk DESTINATION lib/tactus COMPONENT dpdk)
    install(FILES deploy/systemd/dpdk/vfio.conf deploy/systemd/dpdk/mlx5.conf
            DESTINATION share/tactus/dpdk COMPONENT dpdk)
    install(FILES deploy/debian/dpdk/60-tactus-dpdk.rules DESTINATION lib/udev/rules.d
            COMPONENT dpdk)
    install(FILES deploy/debian/dpdk/tactus-dpdk.conf DESTINATION lib/sysusers.d COMPONENT dpdk)
endif()

# ---- xdp
if(TARGET tactus_xdp)
    install(TARGETS tactus_xdp DESTINATION lib/tactus COMPONENT xdp)
    install(FILES deploy/systemd/xdp.conf DESTINATION share/tactus COMPONENT xdp)
endif()

# ---- dev
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME dev)
set(config_dir lib/cmake/Tactus)
foreach(side client server)
    get_property(targets GLOBAL PROPERTY TACTUS_${side}_TARGETS)
    install(TARGETS ${targets} EXPORT ${side}_targets
            ARCHIVE DESTINATION lib/tactus OBJECTS DESTINATION lib/tactus)
    install(EXPORT ${side}_targets NAMESPACE Tactus:: DESTINATION ${config_dir})
endforeach()
configure_package_config_file(cmake/TactusConfig.cmake.in ${generated}/TactusConfig.cmake
                              INSTALL_DESTINATION ${config_dir})
write_basic_package_version_file(${generated}/TactusConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${generated}/TactusConfig.cmake ${generated}/TactusConfigVersion.cmake
              cmake/client_dependencies.cmake cmake/client_library.cmake
              cmake/bullet.cmake cmake/server_dependencies.cmake
        DESTINATION ${config_dir})
install(DIRECTORY cmake/toolchains sdk/unity DESTINATION share/tactus)
install(DIRECTORY web/client/ DESTINATION share/tactus/typescript PATTERN node_modules EXCLUDE)
install(DIRECTORY sdk/include/tactus DESTINATION include)

# What a build with -DTACTUS_SERVER=OFF reads, from which the client is made for other platforms.
install(FILES CMakeLists.txt DESTINATION share/tactus/source)
install(DIRECTORY capi client cmake core games match net profile shard sim
        DESTINATION share/tactus/source PATTERN __pycache__ EXCLUDE)
install(DIRECTORY sdk/include DESTINATION share/tactus/source/sdk)
install(PROGRAMS scripts/build-windows DESTINATION bin RENAME tactus-build-windows)

# The public headers are made of templates, so what they include is installed too, set apart.
file(GLOB unread sdk/include/tactus/*.hpp)
set(private_headers capi/exported_game.hpp)
list(APPEND unread ${PROJECT_SOURCE_DIR}/capi/exported_game.hpp)
while(unread)
    list(POP_FRONT unread file)
    file(STRINGS ${file} includes REGEX "^#include <tactus/.*/")
    list(TRANSFORM includes REPLACE "#include <tactus/(.*)>.*" "\\1")
    list(REMOVE_ITEM includes ${private_headers})
    list(APPEND private_headers ${includes})
    list(TRANSFORM includes PREPEND ${PROJECT_SOURCE_DIR}/)
    list(APPEND unread ${includes})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${includes})
endwhile()
foreach(header ${private_headers})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION include/tactus/private/tactus/${folder})
endforeach()

# ---- the packages
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tactus)
set(CPACK_PACKAGE_CONTACT "The Tactus project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "authoritative multiplayer game server")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION net)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME tactus)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The server, with its bundled games, maps, pages and units.")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/conffiles)

set(CPACK_DEBIAN_DPDK_DESCRIPTION "The module that `serve --backend dpdk` loads.")
# DPDK loads its drivers, for cards and for pools of buffers, as it starts. Nothing links them.
set(CPACK_DEBIAN_DPDK_PACKAGE_DEPENDS
    "tactus (= ${PROJECT_VERSION}), librte-meta-net, librte-meta-mempool")
set(CPACK_DEBIAN_DPDK_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/dpdk/postinst)
set(CPACK_DEBIAN_DPDK_PACKAGE_RECOMMENDS dpdk)

set(CPACK_DEBIAN_XDP_DESCRIPTION "The module that `serve --backend xdp` loads.")
set(CPACK_DEBIAN_XDP_PACKAGE_DEPENDS "tactus (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_XDP_PACKAGE_SUGGESTS ethtool)

set(CPACK_DEBIAN_DEV_DESCRIPTION
    "The SDK. A game's server also needs the recommended packages, and its client does not.")
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
string(JOIN ", " CPACK_DEBIAN_DEV_PACKAGE_SUGGESTS libbullet-dev
    autoconf automake dpkg-dev g++-mingw-w64-x86-64-posix libtool libxxhash-dev make)
set(CPACK_DEBIAN_DEV_PACKAGE_SHLIBDEPS OFF)
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "cmake (>= 3.25), g++ (>= 4:12), libsodium-dev, pkg-config")
string(JOIN ", " CPACK_DEBIAN_DEV_PACKAGE_RECOMMENDS "tactus (= ${PROJECT_VERSION})" ninja-build
    libboost-dev libcli11-dev libcurl4-openssl-dev libfmt-dev libhiredis-dev libipsec-mb-dev
    libgmp-dev libgnutls28-dev libnghttp3-dev libngtcp2-crypto-gnutls-dev libngtcp2-dev nettle-dev
    libmimalloc-dev libpq-dev libpugixml-dev libspdlog-dev libsqlite3-dev libtomlplusplus-dev
    liburing-dev libzstd-dev nlohmann-json3-dev prometheus-cpp-dev rapidjson-dev zlib1g-dev
    librecast-dev libtinygltf-dev libtinyobjloader-dev)
include(CPack)
