// Bare TCP on the loopback interface, for tests that need to say what no HTTP library would.
#pragma once

#include <string>
#include <string_view>

#include <netinet/in.h>
#include <sys/socket.h>

#include <tactus/core/address.hpp>
#include <tactus/net/io/descriptor.hpp>

#include "support/port.hpp"

namespace tactus::detail {

inline std::string url_of(std::uint16_t port) {
    return "http://127.0.0.1:" + std::to_string(port);
}

class RawSocket {
public:
    RawSocket() : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {}
    explicit RawSocket(const Address& server) : RawSocket() { connect(server); }

    bool connect(const Address& server) {
        const sockaddr_in peer = loopback(server.port);
        return ::connect(socket_.number(), reinterpret_cast<const sockaddr*>(&peer), sizeof peer) ==
               0;
    }

    /// Takes a free port, which refuses connections until `listen`.
    std::uint16_t bind() {
        sockaddr_in own = loopback(0);
        socklen_t size = sizeof own;
        if (::bind(socket_.number(), reinterpret_cast<const sockaddr*>(&own), size) == 0) {
            ::getsockname(socket_.number(), reinterpret_cast<sockaddr*>(&own), &size);
        }
        return ntohs(own.sin_port);
    }

    void listen() { ::listen(socket_.number(), 8); }
    RawSocket accept() {
        return RawSocket{Descriptor{::accept(socket_.number(), nullptr, nullptr)}};
    }
    void send(std::string_view text) {
        ::send(socket_.number(), text.data(), text.size(), MSG_NOSIGNAL);
    }

    /// Before it connects: so that a peer soon finds that it is not being read.
    void narrow_window() {
        const int bytes = 1;
        ::setsockopt(socket_.number(), SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes);
    }

    std::string read_waiting() {
        std::string text(1 << 16, '\0');
        text.resize(
            std::max<ssize_t>(::recv(socket_.number(), text.data(), text.size(), MSG_DONTWAIT), 0));
        return text;
    }

    /// Reads up to and including `end`, or else until the peer closes.
    std::string read(std::string_view end = {}) {
        std::string text;
        char byte = 0;
        while ((end.empty() || !text.ends_with(end)) &&
               ::recv(socket_.number(), &byte, 1, 0) == 1) {
            text += byte;
        }
        return text;
    }

private:
    explicit RawSocket(Descriptor socket) : socket_(std::move(socket)) {}

    static sockaddr_in loopback(std::uint16_t port) {
        return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    }

    Descriptor socket_;
};

}  // namespace tactus::detail
