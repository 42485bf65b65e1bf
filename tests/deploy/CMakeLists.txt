tactus_test(deploy_tests THREADED
    SOURCES agones_test.cpp deployed_test.cpp
    LIBRARIES tactus_cluster tactus_test_cluster)
add_dependencies(deploy_tests tactus)
