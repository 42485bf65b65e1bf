// A whole lone server: the shards, the API in front of them, and a thread that tidies up after
// them.
#pragma once

#include <tactus/control/api.hpp>
#include <tactus/control/config/server_config.hpp>
#include <tactus/control/http/server.hpp>

namespace tactus {

class Server {
public:
    /// Is serving when it returns, or throws std::runtime_error with advice.
    Server(const ServerConfig& config, std::map<std::string, HostedMap> maps, const Keys& keys);

    /// Tells every player that the server is shutting down. It takes under a second.
    ~Server();

    const Host& host() const { return host_; }
    std::string url() const;

private:
    void tidy();

    Host host_;
    MatchDirectory matches_;
    Api api_;
    HttpServer http_;
    std::jthread housekeeper_;
};

}  // namespace tactus
