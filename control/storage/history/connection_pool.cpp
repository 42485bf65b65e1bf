#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/schema.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// After a burst, a process goes back to the one or two connections that it keeps busy.
constexpr Duration longest_idle = 30s;

constexpr Duration longest_wait_for_a_loan = 5s;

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

std::unique_ptr<sql::Connection> ConnectionPool::begin_loan() {
    std::unique_lock lock(mutex_);
    if (!loan_ended_.wait_for(lock, longest_wait_for_a_loan, [&] { return loans_ < max_loans; })) {
        throw DatabaseError(DatabaseError::Kind::unavailable,
                            name_ + ": all of this process's connections to it are busy");
    }
    ++loans_;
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

void ConnectionPool::end_loan(std::unique_ptr<sql::Connection> connection) {
    const bool is_kept = connection && connection->is_reusable();
    const Instant now = SystemClock{}.now();
    if (is_kept) {
        connection->trim(now);
    }
    const std::scoped_lock lock(mutex_);
    if (is_kept) {
        idle_.push_back({std::move(connection), now});
    }
    --loans_;
    loan_ended_.notify_one();
}

ConnectionPool::Loan::Loan(ConnectionPool& pool) : pool_(pool), connection_(pool.begin_loan()) {
    try {
        if (!connection_) {
            connection_ = pool_.open_(pool_.location_);
            migrate(*connection_, pool_.name_);
        }
    } catch (...) {
        pool_.end_loan(nullptr);
        throw;
    }
}

ConnectionPool::Loan::~Loan() {
    pool_.end_loan(std::move(connection_));
}

}  // namespace tactus::detail
