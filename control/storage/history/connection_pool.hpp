// Connections to one database, made as they are needed and lent to one thread at a time.
#pragma once

#include <condition_variable>
#include <mutex>

#include <tactus/control/storage/sql/connection.hpp>
#include <tactus/control/support/circuit_breaker.hpp>

namespace tactus::detail {

class ConnectionPool {
public:
    /// A transaction that is open when the loan ends is rolled back.
    class Loan {
    public:
        explicit Loan(ConnectionPool& pool);
        Loan(const Loan&) = delete;
        ~Loan();

        sql::Connection& operator*() const { return *connection_; }
        sql::Connection* operator->() const { return connection_.get(); }

    private:
        ConnectionPool& pool_;
        std::unique_ptr<sql::Connection> connection_;
    };

    /// Throws an InputError if the URL is malformed.
    explicit ConnectionPool(const std::string& url);

    /// PostgreSQL allows few connections in all, so further borrowers wait their turn.
    static constexpr int max_loans = 8;

    /// The schema is up to date on any connection that it lends. Throws a DatabaseError, and
    /// does so at once while the database is known to be silent.
    Loan borrow() { return Loan(*this); }

    const std::string& name() const { return name_; }
    bool is_postgres() const { return is_postgres_; }

private:
    struct Idle {
        std::unique_ptr<sql::Connection> connection;
        Instant since;
    };

    /// Counts a loan, and gives an idle connection if there is one.
    std::unique_ptr<sql::Connection> begin_loan();
    void end_loan(std::unique_ptr<sql::Connection> connection);
    std::unique_ptr<sql::Connection> open();
    std::optional<std::string> probe();

    std::string location_;
    bool is_postgres_ = false;
    std::string name_;
    std::mutex mutex_;
    std::condition_variable loan_ended_;
    int loans_ = 0;
    std::vector<Idle> idle_;  ///< Longest idle first.
    int failed_probes_ = 0;   ///< In a row. Only the breaker's thread uses it.
    CircuitBreaker breaker_{[this] { return probe(); }};
};

}  // namespace tactus::detail
