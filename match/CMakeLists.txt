tactus_layer(match PORTABLE
    SOURCES view_validator.cpp governor.cpp input_buffer.cpp journal.cpp match.cpp match_checkpoint.cpp
            match_clock.cpp match_journal.cpp match_outlet.cpp match_receive.cpp packed_map.cpp
            input_sync.cpp snapshot_sync.cpp roster.cpp saved_roster.cpp session.cpp
            recording/match_recorder.cpp recording/recording_buffer.cpp recording/sections.cpp
            spectators/spectators.cpp spectators/spectator_feed.cpp
    USES protocol sim_replication)
