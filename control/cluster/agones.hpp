// The host's side of Agones: its lifecycle and its count of matches, told to the sidecar by REST.
#pragma once

#include <functional>
#include <memory>
#include <thread>

#include <tactus/control/http/client.hpp>

namespace tactus::detail {

struct AgonesStatus {
    int matches = 0;
    bool has_room = true;  ///< If not, the fleet's autoscaler is told of no spare capacity.
};

/// Where players reach the game server from outside.
struct AgonesAddress {
    Address game;                         ///< The node's, with the port "game" or else the first.
    std::uint16_t webtransport_port = 0;  ///< The port "webtransport", or 0 if it has none.
};

/// The game server is Allocated while it has matches, so that Agones leaves it alone, and Ready
/// otherwise. Play never depends on the sidecar.
class Agones {
public:
    /// Null unless AGONES_SDK_HTTP_PORT is set. Throws an InputError if it is not a port.
    static std::unique_ptr<Agones> from_environment();

    /// Agones expects a sign of health every 5 s, unless it is told otherwise.
    explicit Agones(std::uint16_t port, Duration interval = 1s);

    /// Asks for the game server to be shut down, if it was started.
    ~Agones();

    /// The sidecar may start after us, so it waits, and then throws a std::runtime_error. Call it
    /// before `start`.
    AgonesAddress public_address(Duration timeout = 60s);

    /// `status` runs on a thread of this object's. While it throws, the host counts as unhealthy.
    void start(std::function<AgonesStatus()> status);

private:
    void report(const AgonesStatus& status);
    void report_matches(const AgonesStatus& status);

    /// The answer's body. Throws unless its status is 200.
    std::string call(std::string_view method, std::string_view path, std::string_view body = {});

    HttpClient sidecar_;
    Duration interval_;

    // What the sidecar last accepted, and the counter's capacity in the fleet's manifest.
    std::string_view state_;
    std::string counter_;
    std::optional<std::int64_t> planned_capacity_;

    std::jthread thread_;
};

}  // namespace tactus::detail
