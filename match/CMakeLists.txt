tactus_layer(match PORTABLE
    SOURCES fair_play.cpp governor.cpp input_buffer.cpp journal.cpp match.cpp match_checkpoint.cpp
            match_clock.cpp match_journal.cpp match_outlet.cpp match_receive.cpp packed_map.cpp
            relay.cpp replication.cpp roster.cpp saved_roster.cpp session.cpp
            recording/chronicle.cpp recording/reel.cpp recording/reel_format.cpp
            spectators/gallery.cpp spectators/spectacle.cpp
    USES protocol sim_replication)
