// One connection to SQLite or PostgreSQL. Statements are written once, in the SQL that both read.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include <tactus/control/storage/sql/database_error.hpp>
#include <tactus/control/support/wall_time.hpp>
#include <tactus/core/bytes.hpp>
#include <tactus/core/ids.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail::sql {

/// A statement's parameter. It borrows its text or bytes.
struct Value {
    Value() = default;
    Value(std::integral auto number) : content(static_cast<std::int64_t>(number)) {}
    Value(float number) : content(number) {}
    Value(std::string_view text) : content(text) {}
    Value(const std::string& text) : content(std::string_view(text)) {}
    Value(Bytes bytes) : content(bytes) {}
    Value(WallTime time) : content(time) {}
    Value(MatchId id) : Value(id.value) {}
    Value(Step step) : Value(step.number) {}

    template <class T>
    Value(const std::optional<T>& optional) : Value(optional ? Value(*optional) : Value()) {}

    std::variant<std::monostate, std::int64_t, float, std::string_view, Bytes, WallTime> content;
};

inline Value null_if_empty(const std::string& text) {
    return text.empty() ? Value() : Value(text);
}

/// PostgreSQL refuses a zero byte, and bytes that are not UTF-8. So in both databases each becomes
/// U+FFFD. The result is `text` itself or lies in `spare`.
std::string_view storable(std::string_view text, std::string& spare);

/// One column of one row of an answer. A null reads as zero, or as empty. Bytes read as text.
struct Cell {
    std::variant<std::monostate, std::int64_t, float, std::string> content;

    bool is_null() const { return content.index() == 0; }
    std::int64_t integer() const { return get<std::int64_t>(); }
    float real() const { return get<float>(); }
    std::string text() const { return get<std::string>(); }
    WallTime time() const { return WallTime{integer() * 1ms}; }
    MatchId match() const { return {static_cast<std::uint64_t>(integer())}; }
    Step step() const { return {integer()}; }
    std::uint32_t epoch() const { return static_cast<std::uint32_t>(integer()); }

    template <class T>
    T get() const {
        return std::holds_alternative<T>(content) ? std::get<T>(content) : T{};
    }
};

using Row = std::vector<Cell>;

struct Answer {
    std::vector<Row> rows;
    std::int64_t changed = 0;
};

enum class Type : std::uint8_t { integer, real, text, json, time };

struct Column {
    std::string_view name;
    Type type;
};

enum class Dialect : std::uint8_t { sqlite, postgres };

/// For one thread at a time. Each call may throw a DatabaseError. A statement is prepared once and
/// kept, so its text must never contain a value.
class Connection {
public:
    virtual ~Connection() = default;

    /// The parameters are $1, $2 and so on.
    Answer run(const std::string& statement, const std::vector<Value>& values = {}) {
        return run_once(statement, values);
    }

    /// `{rows}` in the statement is a SELECT of `values`, which are whole rows of `columns`.
    /// PostgreSQL is sent them as one array for each column.
    virtual Answer run_for(const std::string& statement, std::span<const Column> columns,
                           std::span<const Value> values) = 0;

    /// Statements with no parameters, which may take minutes.
    virtual void run_script(const std::string& statements) = 0;

    /// True if the connection is open, and outside any transaction.
    virtual bool is_reusable() = 0;

    /// Called between uses, to give back memory that recent work has not needed.
    virtual void trim(Instant /*now*/) {}

    virtual Dialect dialect() const = 0;

    /// Ends a SELECT whose rows must not change until the commit. SQLite has one writer anyway.
    std::string for_update() const { return dialect() == Dialect::postgres ? " FOR UPDATE" : ""; }

    void begin() { run(dialect() == Dialect::postgres ? "BEGIN" : "BEGIN IMMEDIATE"); }
    void commit() { run("COMMIT"); }

private:
    virtual Answer run_once(const std::string& statement, std::span<const Value> values) = 0;
};

std::unique_ptr<Connection> open_sqlite(const std::string& path);
std::unique_ptr<Connection> open_postgres(const std::string& url);

/// "PostgreSQL at HOST:PORT/DATABASE". Throws an InputError, which quotes nothing of a bad URL.
std::string describe_postgres(const std::string& url);

std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace tactus::detail::sql
