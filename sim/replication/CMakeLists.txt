tactus_layer(sim_replication PORTABLE
    SOURCES fog.cpp step_input_codec.cpp input_batch.cpp interest.cpp snapshot/checksum.cpp
            snapshot/format.cpp snapshot/motion_encoder.cpp snapshot/received_world.cpp snapshot/record.cpp
            snapshot/record_cache.cpp snapshot/replica.cpp snapshot/snapshot_ring.cpp
            snapshot/snapshot_writer.cpp
    USES sim_game)
