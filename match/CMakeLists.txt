tactus_layer(match PORTABLE
    SOURCES connections.cpp event_router.cpp governor.cpp input_buffer.cpp input_intake.cpp
            input_sync.cpp journal.cpp journal_writer.cpp journey.cpp journeys.cpp match.cpp
            match_checkpoint.cpp match_clock.cpp packed_map.cpp roster.cpp saved_roster.cpp
            seats.cpp server_bots.cpp session.cpp snapshot_source.cpp snapshot_sync.cpp tick_scheduler.cpp
            view_validator.cpp recording/match_recorder.cpp recording/recording_buffer.cpp
            recording/sections.cpp spectators/spectator_feed.cpp spectators/spectators.cpp
            match_migration.cpp match_profiler.cpp session_sending.cpp stored_match.cpp
    USES profile)
