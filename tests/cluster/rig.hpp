// A cluster of real processes on loopback: Redis, PostgreSQL, a coordinator and hosts.
#pragma once

#include <list>

#include <nlohmann/json.hpp>

#include <tactus/control/cluster/redis.hpp>
#include <tactus/control/http/message.hpp>
#include <tactus/control/support/keys.hpp>

#include "cli/child.hpp"
#include "support/postgres.hpp"
#include "support/waiting.hpp"

namespace tactus::detail {

/// Keeps nothing on disk, so it comes back empty.
class TestRedis {
public:
    TestRedis();

    std::string url() const { return "redis://127.0.0.1:" + std::to_string(port_); }
    RedisReply run(const RedisCommand& command) const;

    /// Makes a user, so that one client can be cut off alone, and gives its URL.
    std::string url_for(const std::string& user) const;
    void cut_off(const std::string& user) const;

    void kill() { process_.reset(); }
    void start();
    const Child& process() const { return *process_; }

private:
    WorkFolder folder_;
    int port_ = 0;
    Descriptor port_holder_;
    std::optional<Child> process_;
};

struct ApiAnswer {
    int status = 0;
    nlohmann::json json;
};

/// A host or a coordinator.
class Member {
public:
    /// Returns once it is serving. With no `program` it is `tactus`.
    Member(const WorkFolder& folder, Words arguments, Words variables, std::string api_key,
           std::string program);

    void kill();

    /// Again, on the same ports and with the same data folder.
    void restart();

    ApiAnswer call(std::string_view method, const std::string& path,
                   const nlohmann::json& body = {}, HttpHeaders headers = {}) const;

    // These throw unless the status is 2xx.
    nlohmann::json get(const std::string& path) const;
    nlohmann::json post(const std::string& path, const nlohmann::json& body = {}) const;

    /// Every element of `list` on every page.
    std::vector<nlohmann::json> get_all(const std::string& path, const std::string& list) const;

    /// Summed over the series that begin with `name`.
    double metric(const std::string& name) const;

    Child& process() { return *process_; }
    std::string log() const { return process_->err(); }
    std::string url() const { return "http://" + http_; }
    const std::string& udp() const { return udp_; }

private:
    const WorkFolder& folder_;
    Words arguments_;
    Words variables_;
    std::string api_key_;
    std::string program_;
    std::string udp_ = "127.0.0.1:0";
    std::string http_ = "127.0.0.1:0";
    std::optional<Child> process_;
};

class ClusterRig {
public:
    /// `config` is the text of every member's file.
    explicit ClusterRig(std::string_view config = "", std::string program = {},
                        bool is_durable = false);

    Member& add_host(const Words& flags = {}, const std::string& own_redis_url = {});
    Member& add_coordinator();

    /// With no Redis, and SQLite for its history.
    Member& add_lone_host(const Words& flags = {});

    /// Waits until a coordinator that has just started would act on a lapsed lease.
    void wait_out_grace(Duration lease) const { std::this_thread::sleep_for(2 * lease + 500ms); }

    /// For a program that calls the API.
    Words variables() const;

    /// All that every member has logged.
    std::string logs() const;

    WorkFolder folder;
    Keys keys = Keys::random();
    Words more_variables;  ///< For the members that are added later.
    TestRedis redis;
    TestPostgres postgres;

    // What new members are given.
    std::string redis_url = redis.url();
    std::string database_url = postgres.url();

private:
    Member& add(Words arguments, const Words& flags);

    std::string program_;
    std::list<Member> members_;
};

}  // namespace tactus::detail
