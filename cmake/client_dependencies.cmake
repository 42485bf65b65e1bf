# The libraries that a game's client needs. scripts/install-packages names their Debian packages.

find_package(PkgConfig REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)

# xxHash is used as a header, so this machine's copy serves a build for any other. It is set apart
# from the rest of this machine's headers, which would not.
find_file(XXHASH_HEADER xxhash.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
configure_file(${XXHASH_HEADER} ${PROJECT_BINARY_DIR}/borrowed/xxhash.h COPYONLY)

# Optional, and x86-64 only: a faster AES-GCM than libsodium's, which only a server has use for.
if(TACTUS_SERVER)
    find_library(IPSEC_MB_LIBRARY IPSec_MB)
endif()
