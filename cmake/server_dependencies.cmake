# The libraries that the server needs, beside the client's.

find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(uring REQUIRED IMPORTED_TARGET liburing)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_path(CONCURRENTQUEUE_INCLUDE_DIR concurrentqueue/concurrentqueue.h REQUIRED)

# Optional: without it there is no DPDK module, and `--backend dpdk` says what to install.
pkg_check_modules(dpdk QUIET IMPORTED_TARGET libdpdk>=22.11)

# mimalloc replaces malloc, which the sanitizers need to do themselves. Link a server program to
# ${TACTUS_ALLOCATOR}, which is empty under them.
find_package(mimalloc REQUIRED)
if(NOT TACTUS_SANITIZE)
    set(TACTUS_ALLOCATOR tactus_allocator)
endif()
