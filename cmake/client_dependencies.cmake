# The libraries that a game's client needs. scripts/install-packages names their Debian packages.
# The installed SDK reads this file too.

if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
endif()
