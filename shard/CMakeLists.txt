# A client library that hosts a match has this much of a shard.
tactus_layer(gateway PORTABLE SOURCES data_path.cpp gateway.cpp handshakes.cpp USES match)

if(TACTUS_SERVER)
    tactus_layer(shard
        SOURCES cgroups.cpp cpus.cpp shard_queues.cpp shard_pool.cpp load_meter.cpp shard.cpp
        USES gateway io
        LIBRARIES Threads::Threads)
    target_include_directories(tactus_shard SYSTEM PRIVATE ${CONCURRENTQUEUE_INCLUDE_DIR})
endif()
