tactus_layer(sim PORTABLE
    SOURCES difference.cpp frame.cpp frame_codec.cpp game_type.cpp geometry.cpp history.cpp
            input_batch.cpp level.cpp map.cpp past.cpp saved_world.cpp simulation.cpp world.cpp
            zones.cpp
            interest/fog.cpp interest/interest.cpp schema/edit.cpp
            schema/column.cpp schema/fields.cpp schema/kind.cpp schema/layout.cpp
            schema/message_type.cpp schema/record_type.cpp
            snapshot/checksum.cpp snapshot/format.cpp snapshot/moves.cpp snapshot/received_world.cpp
            snapshot/record.cpp snapshot/record_cache.cpp snapshot/replica.cpp
            snapshot/snapshot_ring.cpp snapshot/snapshot_writer.cpp
    USES core)
