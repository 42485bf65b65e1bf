#include <tactus/control/history/schema.hpp>
#include <tactus/control/history/sql/pool.hpp>
#include <tactus/control/input_error.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus {
namespace {

/// After a burst, a process goes back to the one or two connections that it keeps busy.
constexpr Duration longest_idle = 30s;

}  // namespace

ConnectionPool::ConnectionPool(const std::string& url) {
    constexpr std::string_view sqlite = "sqlite:";
    if (url.starts_with("postgresql://") || url.starts_with("postgres://")) {
        location_ = url;
        open_ = sql::open_postgres;
        name_ = sql::describe_postgres(url);
    } else if (url.starts_with(sqlite) && url.size() > sqlite.size()) {
        // Each connection to ":memory:" would be a database of its own.
        location_ = url.substr(sqlite.size());
        location_ = location_.starts_with('/') ? location_ : "./" + location_;
        open_ = sql::open_sqlite;
        name_ = "SQLite at " + location_;
    } else {
        throw InputError(
            "the database URL must be postgresql://USER:PASSWORD@HOST:PORT/DATABASE or "
            "sqlite:FILE");
    }
}

ConnectionPool::Loan ConnectionPool::borrow() {
    std::unique_ptr<sql::Connection> connection = take_idle();
    if (!connection) {
        connection = open_(location_);
        migrate(*connection, name_);
    }
    return {*this, std::move(connection)};
}

std::unique_ptr<sql::Connection> ConnectionPool::take_idle() {
    const std::scoped_lock lock(mutex_);
    while (idle_.size() > 1 && SystemClock{}.now() - idle_.front().since > longest_idle) {
        idle_.erase(idle_.begin());
    }
    while (!idle_.empty()) {
        std::unique_ptr<sql::Connection> connection = std::move(idle_.back().connection);
        idle_.pop_back();
        if (connection->is_reusable()) {
            return connection;
        }
    }
    return nullptr;
}

ConnectionPool::Loan::~Loan() {
    if (connection_->is_reusable()) {
        const std::scoped_lock lock(pool_.mutex_);
        pool_.idle_.push_back({std::move(connection_), SystemClock{}.now()});
    }
}

}  // namespace tactus
