// Connections to one database, made as they are needed and lent to one thread at a time.
#pragma once

#include <mutex>

#include <tactus/control/history/sql/connection.hpp>

namespace tactus {

class ConnectionPool {
public:
    /// A transaction that is open when the loan ends is rolled back.
    class Loan {
    public:
        Loan(ConnectionPool& pool, std::unique_ptr<sql::Connection> connection)
            : pool_(pool), connection_(std::move(connection)) {}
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

    /// The schema is up to date on any connection that it lends.
    Loan borrow();

    const std::string& name() const { return name_; }

private:
    struct Idle {
        std::unique_ptr<sql::Connection> connection;
        Instant since;
    };

    std::unique_ptr<sql::Connection> take_idle();

    std::string location_;
    std::unique_ptr<sql::Connection> (*open_)(const std::string&) = nullptr;
    std::string name_;
    std::mutex mutex_;
    std::vector<Idle> idle_;  ///< Longest idle first.
};

}  // namespace tactus
