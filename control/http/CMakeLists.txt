tactus_layer(http
    SOURCES client.cpp message.cpp origin.cpp pages.cpp server.cpp url.cpp wire.cpp
    APART websocket_server.cpp
    USES shard support
    LIBRARIES Boost::headers fmt::fmt Threads::Threads)
