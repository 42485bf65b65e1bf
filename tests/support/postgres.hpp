// A real PostgreSQL on loopback, with a port and a data folder of its own.
#pragma once

#include <filesystem>
#include <string>

#include <sys/types.h>

#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {

/// Takes connections when the constructor returns, and never outlives the test. Under root it runs
/// as `postgres`.
class TestPostgres {
public:
    /// Without `durable` it never waits for the disk. What it commits still survives `kill`.
    explicit TestPostgres(bool durable = false);
    TestPostgres(const TestPostgres&) = delete;
    ~TestPostgres();

    /// Starts again as a standby of the other, with the other's data.
    void follow(const TestPostgres& primary);
    void promote() const;

    int port() const { return port_; }

    /// Of an empty database.
    std::string url() const;

    /// Ends all its processes at once, with no shutdown.
    void kill();

    /// On the same port and data. Returns once it has recovered.
    void start();

    /// The postmaster's, whose children are the other processes.
    pid_t pid() const { return pid_; }

private:
    std::filesystem::path folder_;
    bool durable_;
    int port_ = 0;
    Descriptor port_holder_;
    pid_t pid_ = 0;
};

}  // namespace tactus::detail
