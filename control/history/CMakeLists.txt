tactus_layer(history
    SOURCES batch_format.cpp courier.cpp journal_rows.cpp record_json.cpp records.cpp retention.cpp schema.cpp
            settings.cpp spool.cpp store.cpp store_read.cpp store_write.cpp upkeep.cpp webhook.cpp
            writer.cpp
            sql/connection.cpp sql/pool.cpp sql/postgres.cpp sql/postgres_values.cpp sql/sqlite.cpp
    APART game_json.cpp routes.cpp
    USES config_file http log match
    LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::curl PkgConfig::pq PkgConfig::sodium
              PkgConfig::sqlite PkgConfig::zstd Threads::Threads)
