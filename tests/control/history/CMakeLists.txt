tactus_test(history_tests THREADED
    SOURCES game_json_test.cpp outbox_test.cpp routes_test.cpp store_test.cpp webhook_test.cpp
            writer_test.cpp
    LIBRARIES tactus_history tactus_test_postgres nlohmann_json::nlohmann_json)

tactus_test(journal_rows_tests
    SOURCES journal_rows_test.cpp
    LIBRARIES tactus_app tactus_games nlohmann_json::nlohmann_json)
