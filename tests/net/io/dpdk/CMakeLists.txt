# Not THREADED: ThreadSanitizer cannot see how DPDK's own libraries synchronise.
tactus_test(dpdk_tests
    SOURCES host_test.cpp memif_test.cpp veth_test.cpp
            ../../../cli/child.cpp ../../../shard/allocation_counter.cpp
    LIBRARIES tactus_client tactus_host tactus_games nlohmann_json::nlohmann_json)
target_compile_definitions(dpdk_tests PRIVATE
    TACTUS_PROGRAM="$<TARGET_FILE:tactus>" TACTUS_DPDK_MODULE="$<TARGET_FILE:tactus_dpdk>")
if(TACTUS_SANITIZE)
    target_compile_definitions(dpdk_tests PRIVATE TACTUS_SANITIZED)
endif()
add_dependencies(dpdk_tests tactus)

tactus_test(flow_rule_tests OWN_FLAGS
    SOURCES steering_test.cpp ${PROJECT_SOURCE_DIR}/net/io/dpdk/steering.cpp
    LIBRARIES tactus_core)
target_include_directories(flow_rule_tests SYSTEM PRIVATE ${dpdk_INCLUDE_DIRS})
target_compile_options(flow_rule_tests PRIVATE ${dpdk_CFLAGS_OTHER})
set_target_properties(flow_rule_tests PROPERTIES CXX_EXTENSIONS ON)
