tactus_test(shard_tests THREADED
    SOURCES allocation_counter.cpp allocation_test.cpp shard_queues_test.cpp host_test.cpp
            followers_test.cpp wildcard_test.cpp
    LIBRARIES tactus_client tactus_host tactus_games)
if(TACTUS_SANITIZE)
    target_compile_definitions(shard_tests PRIVATE TACTUS_SANITIZED)
endif()
