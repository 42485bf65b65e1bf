// A browser's end of a WebSocket or a WebTransport session, for tests and benchmarks on loopback.
#pragma once

#include <memory>
#include <string>

#include <tactus/core/address.hpp>
#include <tactus/core/function_ref.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

/// No call blocks for long. It takes any certificate.
class BrowserConnection {
public:
    virtual ~BrowserConnection() = default;

    /// Carries on with opening, and visits the datagrams that have come.
    virtual void poll(FunctionRef<void(Bytes)> visit) = 0;

    /// Until it is open, the datagram is lost.
    virtual void send(Bytes datagram) = 0;

    bool is_open() const { return !is_closed && (status == 101 || status == 200); }

    int status = 0;  ///< Of the server's answer to the request. Zero until that has come.
    bool is_closed = false;
    Digest certificate_hash{};
};

std::unique_ptr<BrowserConnection> open_websocket(const Address& server, bool uses_tls);

/// An empty `origin` sends none. It tells the server when it is destroyed.
std::unique_ptr<BrowserConnection> open_webtransport(const Address& server,
                                                     const std::string& origin = "");

}  // namespace tactus::detail
