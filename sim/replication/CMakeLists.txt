tactus_layer(sim_replication PORTABLE
    SOURCES fog.cpp fog_table.cpp input_batch.cpp interest.cpp occluder_baking.cpp occluders.cpp
            snapshot/checksum.cpp snapshot/format.cpp snapshot/motion_encoder.cpp
            snapshot/received_world.cpp snapshot/record.cpp snapshot/record_cache.cpp
            snapshot/replica.cpp snapshot/snapshot_ring.cpp snapshot/snapshot_writer.cpp
            snapshot/large_records.cpp snapshot/splices.cpp snapshot/writing_large.cpp
            step_input_codec.cpp
    USES sim_game)
