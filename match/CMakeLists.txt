tactus_layer(match PORTABLE
    SOURCES chronicle.cpp fair_play.cpp gallery.cpp governor.cpp input_buffer.cpp journal.cpp
            match.cpp match_checkpoint.cpp match_clock.cpp match_journal.cpp match_outlet.cpp
            match_receive.cpp packed_map.cpp reel.cpp reel_format.cpp relay.cpp replication.cpp roster.cpp
            saved_roster.cpp session.cpp spectacle.cpp
    USES sim protocol)
