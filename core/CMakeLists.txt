tactus_layer(core PORTABLE SOURCES assert.cpp fixed.cpp hash.cpp)
target_include_directories(tactus_core SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/borrowed)
