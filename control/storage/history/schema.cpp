#include <fmt/core.h>

#include <tactus/control/storage/history/schema.hpp>

namespace tactus::detail {
namespace {

struct Migration {
    std::string_view name;
    std::string_view statements;
};

/// Version N is the first N of these. Add to the end, and never change one that is released.
constexpr auto migrations = std::to_array<Migration>({
    {"matches and their history", R"(
CREATE TABLE matches (
    id {int64} PRIMARY KEY,
    map text NOT NULL,
    game text NOT NULL,
    host text NOT NULL,
    zone text NOT NULL,
    idempotency_key text,
    request text NOT NULL,
    status text NOT NULL DEFAULT 'lobby' CHECK (status IN ('lobby', 'active', 'ended', 'crashed')),
    epoch integer NOT NULL DEFAULT 1,
    recoveries integer NOT NULL DEFAULT 0,
    step {int64} NOT NULL DEFAULT 0,
    players integer NOT NULL DEFAULT 0,
    outbox_step {int64},
    created_at {time} NOT NULL,
    ended_at {time},
    end_reason text,
    outcome {json}
){often_updated};
CREATE UNIQUE INDEX matches_by_key ON matches (idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX matches_by_creation ON matches (created_at, id);
CREATE INDEX matches_running ON matches (host, id) WHERE ended_at IS NULL;

CREATE TABLE match_epochs (
    match_id {int64} NOT NULL,
    epoch integer NOT NULL,
    host text NOT NULL,
    from_host text NOT NULL,
    from_step {int64} NOT NULL,
    cause text NOT NULL,
    time {time} NOT NULL,
    PRIMARY KEY (match_id, epoch)
){clustered};

CREATE TABLE player_sessions (
    match_id {int64} NOT NULL,
    step {int64} NOT NULL,
    ordinal {int64} NOT NULL,
    time {time} NOT NULL,
    acknowledged_step {int64},
    epoch integer NOT NULL,
    seat integer NOT NULL,
    voided boolean NOT NULL DEFAULT FALSE,
    change text NOT NULL,
    player text NOT NULL,
    address text,
    reason text,
    PRIMARY KEY (match_id, step, epoch, ordinal)
){clustered};
CREATE INDEX player_sessions_by_player ON player_sessions (player, time) WHERE change = 'joined';

CREATE TABLE match_events (
    match_id {int64} NOT NULL,
    step {int64} NOT NULL,
    ordinal {int64} NOT NULL,
    time {time} NOT NULL,
    epoch integer NOT NULL,
    x real,
    y real,
    z real,
    voided boolean NOT NULL DEFAULT FALSE,
    type text {bytewise} NOT NULL,
    actor text,
    target text,
    metadata {json},
    PRIMARY KEY (match_id, step, epoch, ordinal)
){clustered};
CREATE INDEX match_events_by_type ON match_events (match_id, type, step);
)"},
    {"the outbox", R"(
CREATE TABLE outbox (
    id {serial},
    position {int64},
    match_id {int64} NOT NULL,
    sequence {int64} NOT NULL,
    step {int64} NOT NULL,
    time {time} NOT NULL,
    type text NOT NULL,
    player text,
    body {json} NOT NULL,
    UNIQUE (match_id, sequence)
);
CREATE UNIQUE INDEX outbox_by_position ON outbox (position) WHERE position IS NOT NULL;
CREATE INDEX outbox_unnumbered ON outbox (id) WHERE position IS NULL;

CREATE TABLE outbox_state (
    id integer PRIMARY KEY CHECK (id = 1),
    last_position {int64} NOT NULL,
    webhook_position {int64} NOT NULL,
    webhook_sender {int64},
    webhook_lease_ends {time}
);
INSERT INTO outbox_state (id, last_position, webhook_position) VALUES (1, 0, 0);
)"},
});

/// Changes that an older Tactus can ignore: new tables, and new columns that have defaults. They do
/// not raise the schema's version, so hosts of two releases can share a database during an upgrade.
/// Add to the end, and never change one that is released.
constexpr auto additions = std::to_array<Migration>({
    {"copies of persistent worlds", R"(
ALTER TABLE matches ADD COLUMN waiting text;

CREATE TABLE worlds (
    match_id {int64} PRIMARY KEY,
    last_copy {int64} NOT NULL DEFAULT 0,
    last_sequence {int64} NOT NULL DEFAULT 0,
    effect_epoch integer NOT NULL DEFAULT 0,
    effect_step {int64} NOT NULL DEFAULT 0,
    migration_build {int64} NOT NULL DEFAULT 0,
    open_migrations integer NOT NULL DEFAULT 0
);
CREATE TABLE world_copies (
    match_id {int64} NOT NULL,
    number {int64} NOT NULL,
    reason text NOT NULL,
    epoch integer NOT NULL,
    step {int64} NOT NULL,
    time {time} NOT NULL,
    map text NOT NULL,
    build {int64} NOT NULL,
    map_hash {int64} NOT NULL,
    checkpoint {bytes} NOT NULL,
    PRIMARY KEY (match_id, number)
);
)"},
    {"outbox cursors and webhook retries", R"(
ALTER TABLE outbox_state ADD COLUMN expired_position {int64} NOT NULL DEFAULT 0;
ALTER TABLE outbox_state ADD COLUMN expired_mark {int64} NOT NULL DEFAULT 0;
ALTER TABLE outbox_state ADD COLUMN webhook_post_end {int64} NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN stamp {int64};
)"},
    {"tags", R"(
ALTER TABLE matches ADD COLUMN tags text NOT NULL DEFAULT '';
)"},
});

std::string in_dialect(std::string statements, sql::Dialect dialect) {
    struct Spelling {
        std::string_view word;
        std::string_view sqlite;
        std::string_view postgres;
    };
    constexpr auto spellings = std::to_array<Spelling>({
        {"{int64}", "integer", "bigint"},
        {"{serial}", "integer PRIMARY KEY", "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY"},
        {"{time}", "integer", "timestamptz"},
        {"{json}", "text", "json"},  // jsonb refuses \u0000, which a player can type.
        {"{bytes}", "blob", "bytea"},
        {"{bytewise}", "", "COLLATE \"C\""},
        {"{clustered}", " WITHOUT ROWID", ""},
        {"{often_updated}", "", " WITH (fillfactor = 70)"},
    });
    for (const auto& [word, sqlite, postgres] : spellings) {
        statements = sql::replaced(std::move(statements), word,
                                   dialect == sql::Dialect::sqlite ? sqlite : postgres);
    }
    return statements;
}

bool has_table(sql::Connection& database, const std::string& table) {
    const char* query =
        database.dialect() == sql::Dialect::sqlite
            ? "SELECT 1 FROM sqlite_master WHERE name = $1"
            : "SELECT 1 FROM pg_class WHERE relname = $1 AND pg_table_is_visible(oid)";
    return !database.run(query, {table}).rows.empty();
}

/// A later Tactus may have made more than this one knows.
std::size_t additions_made(sql::Connection& database) {
    return has_table(database, "tactus_additions")
               ? database.run("SELECT count(*) FROM tactus_additions").rows[0][0].integer()
               : 0;
}

std::size_t schema_version(sql::Connection& database, const std::string& name) {
    if (!has_table(database, "tactus_migrations")) {
        return 0;
    }
    const sql::Answer latest =
        database.run("SELECT version, name FROM tactus_migrations ORDER BY version DESC LIMIT 1");
    const std::size_t version = latest.rows.empty() ? 0 : latest.rows[0][0].integer();
    if (version > migrations.size()) {
        throw DatabaseError(
            DatabaseError::Kind::newer_schema,
            fmt::format("{} has schema version {} (\"{}\"), and this Tactus knows only up to {}; "
                        "run a newer Tactus, or use another database",
                        name, version, latest.rows[0][1].text(), migrations.size()));
    }
    return version;
}

/// Applies those of `all` after the first `done`, and notes each in the table.
void apply_rest(sql::Connection& database, std::span<const Migration> all, std::size_t done,
                const std::string& table) {
    database.run_script(in_dialect(
        "CREATE TABLE IF NOT EXISTS " + table +
            " (version integer PRIMARY KEY, name text NOT NULL, applied_at {time} NOT NULL)",
        database.dialect()));
    for (; done < all.size(); ++done) {
        database.run_script(in_dialect(std::string(all[done].statements), database.dialect()));
        database.run("INSERT INTO " + table + " VALUES ($1, $2, $3)",
                     {done + 1, all[done].name, wall_time_now()});
    }
}

}  // namespace

std::size_t latest_schema_version() {
    return migrations.size();
}

void migrate(sql::Connection& database, const std::string& name) {
    if (schema_version(database, name) == migrations.size() &&
        additions_made(database) >= additions.size()) {
        return;
    }
    database.begin();
    if (database.dialect() == sql::Dialect::postgres) {
        // The lock's number is "tactus" in ASCII.
        database.run_script(
            "SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(127961629226355)");
    }
    apply_rest(database, migrations, schema_version(database, name), "tactus_migrations");
    apply_rest(database, additions, additions_made(database), "tactus_additions");
    database.commit();
}

}  // namespace tactus::detail
