tactus_test(config_tests
    SOURCES config_syntax_test.cpp config_table_test.cpp text_file_test.cpp text_test.cpp
    LIBRARIES tactus_config_file)

tactus_test(http_tests THREADED
    SOURCES http_client_test.cpp http_server_test.cpp
    LIBRARIES tactus_http)
