tactus_layer(control
    SOURCES
        text.cpp
        config/section.cpp config/syntax.cpp config/table.cpp config/text_file.cpp
        config/toml_reader.cpp config/value.cpp
        http/client.cpp http/message.cpp http/server.cpp http/url.cpp http/wire.cpp
    USES core udp
    LIBRARIES Boost::headers fmt::fmt Threads::Threads tomlplusplus::tomlplusplus)
