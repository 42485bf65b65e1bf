tactus_layer(support
    SOURCES bundled_files.cpp circuit_breaker.cpp json.cpp keys.cpp line_queue.cpp log.cpp
            request_deadline.cpp text.cpp text_file.cpp wall_time.cpp
            toml/limits.cpp toml/section.cpp toml/syntax_error.cpp toml/table.cpp
            toml/toml_reader.cpp toml/toml_writer.cpp toml/value.cpp
    USES protocol udp
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::rapidjson spdlog::spdlog
              tomlplusplus::tomlplusplus Threads::Threads)
