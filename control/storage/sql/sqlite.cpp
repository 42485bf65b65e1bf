#include <thread>
#include <unordered_map>

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include <tactus/control/storage/sql/connection.hpp>
#include <tactus/control/support/request_deadline.hpp>

namespace tactus::detail::sql {
namespace {

constexpr int busy_limit_ms = 5000;
constexpr int instructions_between_deadline_checks = 100'000;
constexpr Duration cache_lifetime = 10s;

class SqliteConnection final : public Connection {
public:
    explicit SqliteConnection(const std::string& path) : path_(path) {
        // Create the file first, with mode 0600, since it has players' addresses. SQLite would make
        // it readable by all, and gives its other files this one's mode. mknod is used because
        // opening and closing the file here would drop other connections' locks.
        ::mknod(path.c_str(), S_IFREG | 0600, 0);
        sqlite3* opened = nullptr;
        const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
        const int status = sqlite3_open_v2(path.c_str(), &opened, flags, nullptr);
        database_.reset(opened);
        check(status);
        sqlite3_busy_timeout(opened, busy_limit_ms);
        sqlite3_progress_handler(
            opened, instructions_between_deadline_checks,
            [](void*) { return RequestDeadline::has_passed() ? 1 : 0; }, nullptr);
        use_write_ahead_log();
        // A commit waits for the disk, since a backend may act on it. The cache holds the pages
        // at which some hundreds of matches append.
        run_script(
            "PRAGMA synchronous = FULL; PRAGMA cache_size = -32768;"
            "PRAGMA wal_autocheckpoint = 16384; PRAGMA journal_size_limit = 134217728;"
            "PRAGMA temp_store = MEMORY");
    }

    Answer run_for(const std::string& statement, std::span<const Column> columns,
                   std::span<const Value> values) override {
        std::string named;
        std::string bare;
        for (std::size_t index = 0; index < columns.size(); ++index) {
            const std::string parameter = fmt::format("{}${}", index > 0 ? ", " : "", index + 1);
            named += fmt::format("{} AS {}", parameter, columns[index].name);
            bare += parameter;
        }
        // For an INSERT from a SELECT, SQLite copies each page that it touches, so that it can undo
        // the statement.
        const bool inserts = statement.starts_with("INSERT");
        sqlite3_stmt* prepared = prepare(
            replaced(statement, "{rows}", inserts ? "VALUES (" + bare + ")" : "SELECT " + named));
        Answer answer;
        for (; !values.empty(); values = values.subspan(columns.size())) {
            execute(prepared, values.first(columns.size()), answer);
        }
        return answer;
    }

    void run_script(const std::string& statements) override {
        check(sqlite3_exec(database_.get(), statements.c_str(), nullptr, nullptr, nullptr));
    }

    bool is_reusable() override { return sqlite3_get_autocommit(database_.get()) != 0; }
    Dialect dialect() const override { return Dialect::sqlite; }

    /// SQLite evicts nothing until its cache is full, and most pages that history has filled are
    /// never read again. Emptied now and then, the cache stays the size of what is in use.
    void trim(Instant now) override {
        if (now - trimmed_at_ >= cache_lifetime) {
            sqlite3_db_release_memory(database_.get());
            trimmed_at_ = now;
        }
    }

private:
    using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

    /// SQLite does not wait for another connection that is also switching to WAL mode, so this
    /// retries.
    void use_write_ahead_log() {
        int status = SQLITE_BUSY;
        const auto deadline = std::chrono::steady_clock::now() + busy_limit_ms * 1ms;
        while (status == SQLITE_BUSY && std::chrono::steady_clock::now() < deadline) {
            status = sqlite3_exec(database_.get(), "PRAGMA journal_mode = WAL", nullptr, nullptr,
                                  nullptr);
            std::this_thread::sleep_for(status == SQLITE_BUSY ? 5ms : 0ms);
        }
        check(status);
    }

    Answer run_once(const std::string& statement, std::span<const Value> values) override {
        Answer answer;
        execute(prepare(statement), values, answer);
        return answer;
    }

    sqlite3_stmt* prepare(const std::string& statement) {
        auto found = statements_.find(statement);
        if (found == statements_.end()) {
            sqlite3_stmt* made = nullptr;
            check(sqlite3_prepare_v3(database_.get(), replaced(statement, "$", "?").c_str(), -1,
                                     SQLITE_PREPARE_PERSISTENT, &made, nullptr));
            found = statements_.emplace(statement, Statement(made, sqlite3_finalize)).first;
        }
        return found->second.get();
    }

    void execute(sqlite3_stmt* statement, std::span<const Value> values, Answer& answer) {
        for (std::size_t index = 0; index < values.size(); ++index) {
            check(bind(statement, static_cast<int>(index) + 1, values[index]));
        }
        int status = 0;
        while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
            Row& row = answer.rows.emplace_back();
            for (int column = 0; column < sqlite3_column_count(statement); ++column) {
                row.push_back(read(statement, column));
            }
        }
        sqlite3_reset(statement);
        check(status == SQLITE_DONE ? SQLITE_OK : status);
        if (sqlite3_stmt_readonly(statement) == 0) {
            answer.changed += sqlite3_changes(database_.get());
        }
    }

    static int bind(sqlite3_stmt* statement, int index, const Value& value) {
        if (const auto* integer = std::get_if<std::int64_t>(&value.content)) {
            return sqlite3_bind_int64(statement, index, *integer);
        }
        if (const auto* real = std::get_if<float>(&value.content)) {
            return sqlite3_bind_double(statement, index, *real);
        }
        if (const auto* time = std::get_if<WallTime>(&value.content)) {
            return sqlite3_bind_int64(statement, index, time->time_since_epoch().count());
        }
        if (const auto* given = std::get_if<std::string_view>(&value.content)) {
            std::string spare;
            const std::string_view text = storable(*given, spare);
            return sqlite3_bind_text64(
                statement, index, text.empty() ? "" : text.data(), text.size(),
                spare.empty() ? SQLITE_STATIC : SQLITE_TRANSIENT, SQLITE_UTF8);
        }
        if (const auto* bytes = std::get_if<Bytes>(&value.content)) {
            return sqlite3_bind_blob64(statement, index, bytes->data(), bytes->size(),
                                       SQLITE_STATIC);
        }
        return sqlite3_bind_null(statement, index);
    }

    static Cell read(sqlite3_stmt* statement, int column) {
        switch (sqlite3_column_type(statement, column)) {
            case SQLITE_NULL: return {};
            case SQLITE_INTEGER: return {std::int64_t{sqlite3_column_int64(statement, column)}};
            case SQLITE_FLOAT:
                return {static_cast<float>(sqlite3_column_double(statement, column))};
            default: break;
        }
        const auto* text = static_cast<const char*>(sqlite3_column_blob(statement, column));
        return {std::string(text, text + sqlite3_column_bytes(statement, column))};
    }

    void check(int status) const {
        if (status == SQLITE_OK) {
            return;
        }
        const bool is_data = status == SQLITE_CONSTRAINT || status == SQLITE_TOOBIG;
        throw DatabaseError(
            is_data ? DatabaseError::Kind::bad_data : DatabaseError::Kind::unavailable,
            fmt::format("SQLite at {}: {}", path_, sqlite3_errmsg(database_.get())));
    }

    std::string path_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close_v2};
    std::unordered_map<std::string, Statement> statements_;
    Instant trimmed_at_;
};

}  // namespace

std::unique_ptr<Connection> open_sqlite(const std::string& path) {
    // SQLite's memory statistics take a lock at each allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    return std::make_unique<SqliteConnection>(path);
}

}  // namespace tactus::detail::sql
