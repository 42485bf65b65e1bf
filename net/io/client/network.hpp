// What a native client needs of its machine's network: UDP, DNS and WebSockets. No call blocks, and
// neither does a destructor.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tactus/net/io/udp_socket.hpp>

namespace tactus::detail {

/// One DNS query. Destroying it abandons the query.
class NameLookup {
public:
    struct Answer {
        std::vector<Address> addresses;  ///< Of both families, with no ports.
        std::string problem;             ///< Why there are none.
    };

    virtual ~NameLookup() = default;

    /// None while the query is under way.
    virtual std::optional<Answer> answer() = 0;
};

/// A WebSocket on which each binary message is one datagram. Like UDP, it may drop some.
class ClientWebSocket {
public:
    virtual ~ClientWebSocket() = default;

    /// What is sent before the socket is open waits for that.
    virtual void send(Bytes datagram) = 0;

    /// The next datagram, at the start of `buffer`, which has room for any.
    virtual std::optional<MutableBytes> receive(MutableBytes buffer) = 0;

    /// Why it has closed, or failed to open. Empty until then.
    virtual std::string_view problem() const = 0;
};

class ClientNetwork {
public:
    virtual ~ClientNetwork() = default;

    /// False if the datagram did not leave, as when there is no route for its family.
    virtual bool send(const Address& to, Bytes datagram) = 0;
    virtual std::optional<UdpSocket::Received> receive(MutableBytes buffer) = 0;

    virtual std::unique_ptr<NameLookup> look_up(const std::string& name) = 0;

    /// `name` is the server's, or empty if only its address is known.
    virtual std::unique_ptr<ClientWebSocket> open_websocket(const Address& to,
                                                            std::string_view name) = 0;
};

/// The real one. It opens nothing until it is used.
class SystemNetwork : public ClientNetwork {
public:
    bool send(const Address& to, Bytes datagram) override { return socket_.send(to, datagram); }

    std::optional<UdpSocket::Received> receive(MutableBytes buffer) override {
        return socket_.receive(buffer);
    }

    std::unique_ptr<NameLookup> look_up(const std::string& name) override;
    std::unique_ptr<ClientWebSocket> open_websocket(const Address& to,
                                                    std::string_view name) override;

private:
    UdpSocket socket_;
};

}  // namespace tactus::detail
