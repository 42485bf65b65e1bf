# The libraries that the server needs, beside the client's. The installed SDK reads this file too.

find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.88)
pkg_check_modules(gnutls REQUIRED IMPORTED_TARGET gnutls>=3.7.2)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET hogweed nettle gmp)
pkg_check_modules(nghttp3 REQUIRED IMPORTED_TARGET libnghttp3)
# Debian 12's. The library renamed much of its API on the way to 1.0.
pkg_check_modules(ngtcp2 REQUIRED IMPORTED_TARGET libngtcp2>=0.12 libngtcp2<0.13
                  libngtcp2_crypto_gnutls)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(rapidjson REQUIRED IMPORTED_TARGET RapidJSON)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET tinygltf)
pkg_check_modules(tinyobj REQUIRED IMPORTED_TARGET tinyobjloader_double)
pkg_check_modules(uring REQUIRED IMPORTED_TARGET liburing)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_package(mimalloc REQUIRED)

find_library(RECAST_LIBRARY Recast REQUIRED)
if(NOT TARGET Tactus::private_recast)
    add_library(Tactus::private_recast INTERFACE IMPORTED)
    target_link_libraries(Tactus::private_recast INTERFACE ${RECAST_LIBRARY})
endif()

# Optional, and x86-64 only: a faster AES-GCM than libsodium's. The protocol refers to it weakly, so
# that a client does without, and so the linker must be told to keep it.
find_library(IPSEC_MB_LIBRARY IPSec_MB)
if(IPSEC_MB_LIBRARY AND NOT TARGET Tactus::private_fast_aes)
    add_library(Tactus::private_fast_aes INTERFACE IMPORTED)
    target_link_libraries(Tactus::private_fast_aes INTERFACE
        -Wl,--push-state,--no-as-needed,${IPSEC_MB_LIBRARY},--pop-state)
endif()
