tactus_test(config_tests
    SOURCES config_syntax_test.cpp config_table_test.cpp text_file_test.cpp text_test.cpp
    LIBRARIES tactus_config_file)

tactus_test(http_tests THREADED
    SOURCES http_client_test.cpp http_server_test.cpp worker_thread_test.cpp
    LIBRARIES tactus_http)

tactus_test(server_tests THREADED
    SOURCES api_test.cpp live_maps_test.cpp recorder_test.cpp server_config_test.cpp
            websocket_test.cpp
    LIBRARIES tactus_app tactus_games nlohmann_json::nlohmann_json)

tactus_test(tiled_tests
    SOURCES tiled_test.cpp
    LIBRARIES tactus_tiled)

add_subdirectory(history)
