tactus_test(cli_tests THREADED
    SOURCES child.cpp cli_test.cpp dpdk_cli_test.cpp replay_cli_test.cpp studio_cli_test.cpp
            xdp_cli_test.cpp
    LIBRARIES tactus_client tactus_games tactus_http nlohmann_json::nlohmann_json)
target_compile_definitions(cli_tests PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>")
add_dependencies(cli_tests tactus)
if(TARGET tactus_xdp)
    target_sources(cli_tests PRIVATE xdp_veth_test.cpp)
else()
    add_test(NAME XdpVeth.Skipped COMMAND sh -c "echo 'libxdp or clang is not installed'; exit 77")
    set_tests_properties(XdpVeth.Skipped PROPERTIES SKIP_RETURN_CODE 77)
endif()

tactus_test(load_script_tests LONG
    SOURCES child.cpp load_script_test.cpp
    LIBRARIES tactus_io fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(load_script_tests PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>")
add_dependencies(load_script_tests tactus)
if(TARGET tactus_dpdk)
    target_compile_definitions(load_script_tests PRIVATE TACTUS_TESTS_MEMIF)
endif()
