// Players in browsers. Each binary message is one datagram, encrypted as over UDP, and goes to its
// shard through the exchange. One thread serves all the connections.
#pragma once

#include <memory>

#include <tactus/control/http/websocket_settings.hpp>

namespace tactus::detail {

class ShardQueues;

class WebSocketServer {
public:
    /// Listens before it returns, or throws a std::runtime_error. The exchange must have tunnels,
    /// and outlive it.
    WebSocketServer(const Address& bind, const WebSocketSettings& settings, ShardQueues& queues);

    /// Passes on what the shards last sent, and closes every connection.
    ~WebSocketServer();

    const WebSocketCounters& counters() const;

private:
    class Hub;
    std::unique_ptr<Hub> hub_;
};

}  // namespace tactus::detail
