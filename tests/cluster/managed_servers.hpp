// Redis and PgBouncer as an operator runs them: with TLS, users, sentinels or a cluster.
#pragma once

#include <fmt/format.h>

#include "cluster/rig.hpp"
#include "control/certificates.hpp"
#include "support/port.hpp"

namespace tactus::detail {

/// A server on a port of its own. "PORT" in its config stands for that.
class ConfiguredServer {
public:
    ConfiguredServer(const std::string& program, std::string config, Words flags,
                     std::string_view ready) {
        for (std::size_t at = 0; (at = config.find("PORT")) != std::string::npos;) {
            config.replace(at, 4, std::to_string(port));
        }
        folder_.write("server.conf", config);
        std::filesystem::permissions(folder_.path(), std::filesystem::perms::all);
        flags.insert(flags.begin(), "server.conf");
        process.emplace(folder_, flags, Words{}, program);
        const auto is_ready = [&] { return log().find(ready) != std::string::npos; };
        if (!comes_true([&] { return is_ready() || process->has_ended(); }) || !is_ready()) {
            throw std::runtime_error(program + " did not start: " + log());
        }
    }

    std::string log() const { return process->out() + process->err(); }
    std::string place() const { return "127.0.0.1:" + std::to_string(port); }

    int port = 0;

private:
    Descriptor port_holder_ = reserve_port(port);
    WorkFolder folder_;

public:
    std::optional<Child> process;
};

/// Every server takes only TLS, and only clients that have a certificate.
class SecureRedis {
public:
    /// With the rights that docs/deployment.md gives Tactus.
    ConfiguredServer& add(const std::string& config = "") {
        return servers.emplace_back(
            "redis-server",
            tls_config() +
                "save ''\nrepl-diskless-sync-delay 0\nrequirepass root\nmasterauth root\n" +
                "user tactus on >sesame ~tactus:* +@all -@dangerous +cluster|info "
                "+cluster|slots\n" +
                config,
            Words{}, "Ready to accept");
    }

    ConfiguredServer& add_sentinel(const ConfiguredServer& master) {
        return servers.emplace_back(
            "redis-server",
            tls_config() + fmt::format("requirepass watch\nsentinel monitor main 127.0.0.1 {} 2\n"
                                       "sentinel auth-pass main root\n"
                                       "sentinel down-after-milliseconds main 2000\n"
                                       "sentinel failover-timeout main 5000\n",
                                       master.port),
            Words{"--sentinel"}, "+monitor");
    }

    ConfiguredServer& add_cluster_node() {
        int bus_port = 0;
        bus_ports_.push_back(reserve_port(bus_port));
        return add(
            fmt::format("cluster-enabled yes\ncluster-node-timeout 3000\ntls-cluster yes\n"
                        "cluster-port {}\n",
                        bus_port));
    }

    std::string options() const {
        return fmt::format("?ca={}&cert={}&key={}", authority.file().string(),
                           files.certificate.string(), files.key.string());
    }

    /// As the administrator.
    RedisReply run(const ConfiguredServer& server, const RedisCommand& command,
                   const std::string& password = "root") const {
        return Redis(RedisUrl::parse("rediss://:" + password + "@" + server.place() + options()),
                     test_patience)
            .run(command);
    }

    /// redis-cli's output.
    std::string manage_cluster(const Words& words) const {
        Words arguments{
            "--tls",   "--cacert", authority.file(), "--cert",        files.certificate, "--key",
            files.key, "-a",       "root",           "--cluster-yes", "--cluster"};
        arguments.insert(arguments.end(), words.begin(), words.end());
        Child tool(folder, arguments, {}, "redis-cli");
        if (tool.status() != 0) {
            throw std::runtime_error("redis-cli failed: " + tool.out() + tool.err());
        }
        return tool.out();
    }

    WorkFolder folder;
    TestAuthority authority{folder};
    CertificateFiles files = authority.issue("redis");
    std::list<ConfiguredServer> servers;

private:
    std::string tls_config() const {
        return fmt::format(
            "bind 127.0.0.1\nport 0\ntls-port PORT\ntls-replication yes\n"
            "tls-ca-cert-file {}\ntls-cert-file {}\ntls-key-file {}\n",
            authority.file().string(), files.certificate.string(), files.key.string());
    }

    std::vector<Descriptor> bus_ports_;
};

}  // namespace tactus::detail
