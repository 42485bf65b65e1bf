tactus_layer(support
    SOURCES bundled_files.cpp keys.cpp log.cpp text.cpp text_file.cpp wall_time.cpp toml/section.cpp
            toml/syntax.cpp toml/table.cpp toml/toml_reader.cpp toml/value.cpp
    USES protocol udp
    LIBRARIES fmt::fmt spdlog::spdlog tomlplusplus::tomlplusplus Threads::Threads)
