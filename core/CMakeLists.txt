tactus_layer(core PORTABLE
    SOURCES assert.cpp fixed.cpp hash.cpp
    LIBRARIES PkgConfig::xxhash)
