#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/schema.hpp>
#include <tactus/control/storage/sql/postgres.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// After a burst, a process goes back to the one or two connections that it keeps busy.
constexpr Duration longest_idle = 30s;

constexpr Duration longest_wait_for_a_loan = 5s;
constexpr Duration outage_check_interval = 50ms;

/// A server that takes this long over a new connection, and then gives none, is silent. One that
/// refuses at once keeps nobody waiting, so each caller may as well ask it.
constexpr Duration silence = 1s;

/// Probes are short, so that a lost packet does not hide the server's return. One in so many has
/// all the time that the URL allows, in case the server is only slow.
constexpr int probes_to_a_patient_one = 4;

}  // namespace

ConnectionPool::ConnectionPool(const std::string& url) {
    constexpr std::string_view sqlite = "sqlite:";
    if (url.starts_with("postgresql://") || url.starts_with("postgres://")) {
        location_ = url;
        is_postgres_ = true;
        name_ = sql::describe_postgres(url);
    } else if (url.starts_with(sqlite) && url.size() > sqlite.size()) {
        // Each connection to ":memory:" would be a database of its own.
        location_ = url.substr(sqlite.size());
        location_ = location_.starts_with('/') ? location_ : "./" + location_;
        name_ = "SQLite at " + location_;
    } else {
        throw InputError(
            "the database URL must be postgresql://USER:PASSWORD@HOST:PORT/DATABASE or "
            "sqlite:FILE");
    }
}

std::unique_ptr<sql::Connection> ConnectionPool::open() {
    if (!is_postgres_) {
        return sql::open_sqlite(location_);
    }
    const Instant began = SystemClock{}.now();
    try {
        return sql::open_postgres(location_, breaker_);
    } catch (const DatabaseError&) {
        if (SystemClock{}.now() - began >= silence) {
            breaker_.suspect();
        }
        throw;
    }
}

std::optional<std::string> ConnectionPool::probe() {
    const Instant began = SystemClock{}.now();
    const bool is_patient = failed_probes_ % probes_to_a_patient_one == 1;
    const RequestDeadline deadline(is_patient ? Instant::max() : began + silence);
    try {
        sql::open_postgres(location_);
    } catch (const DatabaseError& error) {
        if (SystemClock{}.now() - began >= silence) {
            ++failed_probes_;
            return error.what();
        }
    }
    failed_probes_ = 0;
    return {};
}

std::unique_ptr<sql::Connection> ConnectionPool::begin_loan() {
    const Instant deadline = SystemClock{}.now() + RequestDeadline::limit(longest_wait_for_a_loan);
    std::unique_lock lock(mutex_);
    do {
        if (const std::optional<std::string> outage = breaker_.outage()) {
            throw DatabaseError(DatabaseError::Kind::unavailable, *outage);
        }
        if (loans_ == max_loans && SystemClock{}.now() >= deadline) {
            throw DatabaseError(DatabaseError::Kind::unavailable,
                                name_ + ": all of this process's connections to it are busy");
        }
    } while (
        !loan_ended_.wait_for(lock, outage_check_interval, [&] { return loans_ < max_loans; }));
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
            connection_ = pool_.open();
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
