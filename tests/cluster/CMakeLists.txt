# Real processes for tests and benchmarks to start.
add_library(tactus_test_cluster STATIC rig.cpp ../cli/child.cpp)
target_link_libraries(tactus_test_cluster
    PUBLIC tactus_cluster tactus_test_postgres fmt::fmt nlohmann_json::nlohmann_json
    PRIVATE tactus_client)
target_compile_definitions(tactus_test_cluster PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>")
target_compile_options(tactus_test_cluster PRIVATE -O0)

add_executable(cluster_server server.cpp)
target_link_libraries(cluster_server PRIVATE tactus_app tactus_games)
target_include_directories(cluster_server PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(cluster_server PRIVATE -O0)

function(tactus_cluster_test name label)
    tactus_test(${name} ${label} SOURCES fixture.cpp ${ARGN}
                LIBRARIES tactus_client tactus_games tactus_test_cluster)
    target_compile_definitions(${name} PRIVATE TACTUS_CLUSTER_SERVER="$<TARGET_FILE:cluster_server>")
    add_dependencies(${name} cluster_server)
endfunction()

tactus_cluster_test(cluster_failure_tests LONG cluster_world_test.cpp containment_test.cpp
    join_failure_test.cpp lone_world_test.cpp migration_test.cpp recording_test.cpp
    recovery_test.cpp world_command_test.cpp)
target_link_libraries(cluster_failure_tests PRIVATE tactus_replay)
tactus_cluster_test(cluster_travel_tests LONG inventory_test.cpp travel_test.cpp)
tactus_cluster_test(process_one_tests LONG process_one_test.cpp)
tactus_cluster_test(cluster_tests THREADED api_test.cpp cache_test.cpp join_burst_test.cpp
    join_test.cpp parts_test.cpp)
target_link_libraries(cluster_tests PRIVATE tactus_coordinator)

# LONG, which also keeps them from the sanitizers: those cannot run under an address-space limit.
tactus_test(pressure_tests LONG SOURCES memory_test.cpp slow_dependency_test.cpp
    LIBRARIES tactus_test_cluster)
target_compile_definitions(pressure_tests PRIVATE TACTUS_PROGRAM="$<TARGET_FILE:tactus>")
tactus_test(limits_tests THREADED SOURCES limits_test.cpp LIBRARIES tactus_host)

# It takes minutes, so ctest does not know of it.
add_executable(world_chaos EXCLUDE_FROM_ALL chaos_test.cpp fixture.cpp)
target_link_libraries(world_chaos PRIVATE tactus_client tactus_games tactus_test_cluster GTest::gtest_main)
target_compile_definitions(world_chaos PRIVATE TACTUS_CLUSTER_SERVER="$<TARGET_FILE:cluster_server>")
target_compile_options(world_chaos PRIVATE -O0 -Wno-conversion)
add_dependencies(world_chaos cluster_server)

add_executable(managed_services EXCLUDE_FROM_ALL managed_test.cpp fixture.cpp)
target_link_libraries(managed_services
    PRIVATE tactus_client tactus_games tactus_test_browsers tactus_test_cluster GTest::gtest_main)
target_compile_definitions(managed_services PRIVATE TACTUS_CLUSTER_SERVER="$<TARGET_FILE:cluster_server>")
target_compile_options(managed_services PRIVATE -O0 -Wno-conversion)
add_dependencies(managed_services cluster_server)

tactus_test(reach_tests THREADED SOURCES reach_test.cpp
    LIBRARIES tactus_coordinator tactus_games tactus_test_browsers tactus_test_cluster)
