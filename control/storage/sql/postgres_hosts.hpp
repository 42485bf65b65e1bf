// The hosts in a PostgreSQL URL. They are tried here and not by libpq, whose own search cannot be
// given a deadline, and starts with the first host even after that one has fallen silent.
#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

namespace tactus::detail::sql {

/// By libpq's keyword. Empty if the URL is malformed.
std::map<std::string, std::string> postgres_options(const std::string& url);

struct PostgresHost {
    std::size_t place = 0;  ///< In the URL's list.
    /// Its `host`, `hostaddr` and `port`, as far as the URL has several of them.
    std::map<std::string, std::string> options{};
};

/// Any thread may call it.
class PostgresHosts {
public:
    /// All of a process's pools and probes share it, so one of them finds the primary for all.
    static PostgresHosts& of(const std::string& url);

    explicit PostgresHosts(const std::string& url);

    /// At least one, starting with the last that took a connection or after the last that failed.
    std::vector<PostgresHost> in_turn() const;

    void note_failed(const PostgresHost& host) { first_ = (host.place + 1) % hosts_.size(); }
    void note_connected(const PostgresHost& host) { first_ = primary_ = host.place; }

    /// The place of the last that took a connection.
    std::size_t primary() const { return primary_; }

private:
    std::vector<PostgresHost> hosts_;
    std::atomic<std::size_t> first_{0};
    std::atomic<std::size_t> primary_{0};
};

}  // namespace tactus::detail::sql
