tactus_layer(core PORTABLE SOURCES assert.cpp fixed.cpp hash.cpp rotation.cpp)
target_compile_features(tactus_core PUBLIC cxx_std_20)

# xxHash is header-only, so this machine's copy also serves a cross-build. It is set apart from this
# machine's other headers, which a cross-build must not see.
find_file(XXHASH_HEADER xxhash.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
configure_file(${XXHASH_HEADER} borrowed/xxhash.h COPYONLY)
target_include_directories(tactus_core SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/borrowed)
