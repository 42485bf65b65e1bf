tactus_layer(core PORTABLE SOURCES assert.cpp fixed.cpp hash.cpp)
target_compile_features(tactus_core PUBLIC cxx_std_20)

# xxHash is used as a header, so this machine's copy serves a build for any other. It is set apart
# from the rest of this machine's headers, which would not.
find_file(XXHASH_HEADER xxhash.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
configure_file(${XXHASH_HEADER} borrowed/xxhash.h COPYONLY)
target_include_directories(tactus_core SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/borrowed)
