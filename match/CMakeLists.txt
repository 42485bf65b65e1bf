tactus_layer(match PORTABLE
    SOURCES fair_play.cpp governor.cpp match_outlet.cpp input_buffer.cpp match.cpp match_clock.cpp match_receive.cpp
            replication.cpp roster.cpp
            session.cpp
    USES sim protocol)
