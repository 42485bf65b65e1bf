tactus_test(deploy_tests THREADED
    SOURCES agones_test.cpp
    LIBRARIES tactus_agones nlohmann_json::nlohmann_json)
