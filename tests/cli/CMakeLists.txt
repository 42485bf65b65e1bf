tactus_test(cli_tests THREADED
    SOURCES child.cpp cli_test.cpp dpdk_cli_test.cpp
    LIBRARIES tactus_client tactus_games tactus_http nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>")
add_dependencies(cli_tests tactus)
