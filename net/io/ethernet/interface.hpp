// Who we are on an Ethernet link, and which neighbour takes a datagram onward.
#pragma once

#include <optional>

#include <tactus/core/address.hpp>
#include <tactus/net/io/nic.hpp>

namespace tactus {

/// As in an Address: IPv4 is held in its mapped form.
using Ip = std::array<std::uint8_t, 16>;

// These run for every packet, so they compare words where std::array would call memcmp.
inline bool same_ip(const Ip& left, const Ip& right) {
    return ((load<std::uint64_t>(&left[0]) ^ load<std::uint64_t>(&right[0])) |
            (load<std::uint64_t>(&left[8]) ^ load<std::uint64_t>(&right[8]))) == 0;
}

inline bool is_ipv4(const Ip& ip) {
    return load<std::uint64_t>(&ip[0]) == 0 && load<std::uint32_t>(&ip[8]) == 0xffff0000;
}

/// False for what no single host on a wire can have: zero, loopback, multicast and broadcast.
inline bool is_unicast(const Ip& ip) {
    if (is_ipv4(ip)) {
        return ip[12] != 0 && ip[12] != 127 && ip[12] < 224;
    }
    return ip[0] != 0xff && load<std::uint64_t>(&ip[0]) != 0;
}

/// Our address in one family, the prefix that is on the link, and the way to all else.
struct Subnet {
    Ip ip{};
    int prefix_bits = 128;  ///< Of all 128, so an IPv4 /24 is 120.
    std::optional<Ip> gateway;

    /// Reads "192.0.2.7/24" or "2001:db8::7/64".
    static std::optional<Subnet> parse(std::string_view text);

    bool is_on_link(const Ip& other) const {
        const auto word = [](const Ip& of, int at) {
            return __builtin_bswap64(load<std::uint64_t>(&of[at]));
        };
        const std::uint64_t high = word(ip, 0) ^ word(other, 0);
        const int shared = high != 0 ? std::countl_zero(high)
                                     : 64 + std::countl_zero(word(ip, 8) ^ word(other, 8));
        const bool link_local = other[0] == 0xfe && (other[1] & 0xc0) == 0x80;
        return shared >= prefix_bits || link_local;
    }
};

/// Reads "192.0.2.1" or "fe80::1".
std::optional<Ip> parse_bare_ip(std::string_view text);

struct Interface {
    std::optional<Subnet> ipv4;
    std::optional<Subnet> ipv6;
    std::uint16_t vlan = 0;  ///< 0: untagged.

    /// Datagrams are taken on `ports` ports from `port` up.
    std::uint16_t port = 0;
    int ports = 1;

    /// For a load generator: takes datagrams for every address and port, as a router would.
    bool stands_for_all = false;

    const std::optional<Subnet>& subnet_for(const Ip& ip) const {
        return is_ipv4(ip) ? ipv4 : ipv6;
    }

    bool owns(const Ip& ip) const {
        const std::optional<Subnet>& subnet = subnet_for(ip);
        return subnet && same_ip(subnet->ip, ip);
    }
};

}  // namespace tactus
