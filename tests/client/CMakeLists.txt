tactus_test(client_tests SOURCES joining_test.cpp map_files_test.cpp paths_test.cpp
    presentation_test.cpp LIBRARIES tactus_app)

tactus_test(native_client_tests THREADED SOURCES native_test.cpp
    LIBRARIES tactus_capi tactus_test_cluster)
target_compile_definitions(native_client_tests
    PRIVATE TACTUS_CLUSTER_SERVER="$<TARGET_FILE:cluster_server>")
add_dependencies(native_client_tests cluster_server)
