tactus_layer(bots HOT
    SOURCES shared_scene.cpp bot_totals.cpp full_bot.cpp junk.cpp bot_sockets.cpp thin_bots.cpp
            thin_client.cpp bot_group.cpp
    USES client)

tactus_layer(loadgen
    SOURCES bot_report.cpp bot_thread.cpp dpdk_network.cpp load_run.cpp loadgen.cpp
            loopback_network.cpp patterns.cpp period.cpp plot.cpp server_reading.cpp
            socket_network.cpp ticket_bot.cpp trial.cpp
    APART api_client.cpp
    USES bots console host
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
