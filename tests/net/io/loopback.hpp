// What the tests on real sockets share. All their traffic stays on the loopback interface.
#pragma once

#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>

#include <tactus/core/limits.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/socket_group.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/net/io/udp_socket.hpp>

namespace tactus::detail {

/// Lets a failed expectation print an address.
inline std::ostream& operator<<(std::ostream& out, const Address& address) {
    return out << to_string(address);
}

inline Address at(const std::string& host, std::uint16_t port = 0) {
    return parse_address(host + ":" + std::to_string(port)).value();
}

inline bool has_ipv6() {
    try {
        const SocketGroup probe{at("[::1]"), 1, false};
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

/// Polls until `done` holds. The deadline only keeps a broken build from hanging.
bool eventually(const auto& done) {
    const SystemClock clock;
    const Instant deadline = clock.now() + 20s;
    while (!done()) {
        if (clock.now() > deadline) {
            return false;
        }
    }
    return true;
}

struct Message {
    Address from;
    std::string text;
};

inline Message next_message(UdpSocket& socket) {
    std::array<std::uint8_t, max_datagram_bytes> buffer{};
    std::optional<UdpSocket::Received> received;
    if (!eventually([&] { return (received = socket.receive(buffer)).has_value(); })) {
        throw std::runtime_error("nothing arrived at the client");
    }
    return {received->from, std::string{text_of(received->bytes)}};
}

/// The message of the std::runtime_error that `action` throws, or nothing.
std::string failure_of(const auto& action) {
    try {
        action();
        return "";
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

inline bool mentions(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

}  // namespace tactus::detail
