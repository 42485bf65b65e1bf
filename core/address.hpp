// A UDP endpoint, in a form that needs no operating system.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace tactus::detail {

/// An IPv6 address and port. An IPv4 address is stored in its mapped form, ::ffff:a.b.c.d.
struct Address {
    std::array<std::uint8_t, 16> ip{};
    std::uint16_t port = 0;

    /// For a player who comes by WebSocket: the number of their connection. Zero is UDP.
    std::uint16_t tunnel = 0;

    /// On a server with several addresses or ports: the one that this peer wrote to, as its
    /// transports number them. What is sent to the peer leaves from there. Zero is the default one.
    std::uint16_t local = 0;

    static constexpr Address ipv4(std::array<std::uint8_t, 4> octets, std::uint16_t port) {
        return {
            {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, octets[0], octets[1], octets[2], octets[3]},
            port};
    }

    constexpr bool is_ipv4() const {
        return std::equal(ip.begin(), ip.begin() + 12, ipv4({}, 0).ip.begin());
    }

    /// True for 0.0.0.0 and ::, which mean every interface.
    constexpr bool is_wildcard() const { return ip == Address{}.ip || ip == ipv4({}, 0).ip; }

    friend constexpr bool operator==(const Address&, const Address&) = default;
};

}  // namespace tactus::detail
