tactus_layer(storage
    SOURCES data_folder.cpp checkpoints/checkpoint.cpp checkpoints/checkpoint_folder.cpp
            checkpoints/crash_record.cpp history/batch_format.cpp history/batch_sender.cpp
            history/connection_pool.cpp history/journal_rows.cpp history/maintenance.cpp
            history/outbox_cursor.cpp history/record_json.cpp history/records.cpp
            history/retention.cpp history/schema.cpp history/settings.cpp history/spool.cpp
            history/store.cpp history/store_read.cpp history/store_write.cpp history/webhook.cpp
            history/tags.cpp history/writer.cpp checkpoints/instruction_keys.cpp
            objects/event_lines.cpp objects/event_queue.cpp objects/object_store.cpp
            objects/recording_uploads.cpp objects/settings.cpp objects/stored_events.cpp
            objects/stored_recordings.cpp objects/uploader.cpp
            recordings/recorder.cpp recordings/recording_folder.cpp
            recordings/recording_thread.cpp
            sql/connection.cpp sql/postgres.cpp sql/postgres_hosts.cpp sql/postgres_values.cpp sql/sqlite.cpp
            worlds/copy_rows.cpp worlds/migration_attempt.cpp worlds/newest_save.cpp
            worlds/world_copies.cpp worlds/world_replacement.cpp
    APART history/game_json.cpp checkpoints/checkpoint_json.cpp checkpoints/json_member.cpp
          checkpoints/schema_json.cpp
    USES http replay support
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::pq PkgConfig::rapidjson PkgConfig::sodium
              PkgConfig::sqlite PkgConfig::zstd pugixml::pugixml Threads::Threads ZLIB::ZLIB)
