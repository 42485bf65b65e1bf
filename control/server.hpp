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
    Server(const ServerConfig& config, MapsByName maps, const Keys& keys,
           HostedMaps::Loader reloader = {});

    /// Tells every player that the server is shutting down. It takes under a second.
    ~Server();

    /// As Api::reload_maps.
    void reload() { api_.reload_maps(); }

    const Host& host() const { return host_; }
    std::string url() const;

private:
    void tidy();
    void see_travellers_off();

    Host host_;
    HostedMaps maps_;
    MatchDirectory matches_;
    Api api_;
    HttpServer http_;
    std::optional<Departure> unfinished_;  ///< Its own shard did not answer. The housekeeper's.
    std::jthread housekeeper_;
};

}  // namespace tactus
