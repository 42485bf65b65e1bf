tactus_layer(shard
    SOURCES cpus.cpp exchange.cpp gateway.cpp host.cpp load_meter.cpp shard.cpp
    USES match io
    LIBRARIES Threads::Threads)
target_include_directories(tactus_shard SYSTEM PRIVATE ${CONCURRENTQUEUE_INCLUDE_DIR})
