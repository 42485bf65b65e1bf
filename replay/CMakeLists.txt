tactus_layer(replay
    SOURCES comparison.cpp file_format.cpp fork.cpp recording.cpp recording_writer.cpp
            replayer.cpp shot.cpp signature.cpp
    USES match
    LIBRARIES PkgConfig::nettle PkgConfig::sodium PkgConfig::zstd)
