// Our addresses on an Ethernet link, and the gateways that take datagrams beyond it.
#pragma once

#include <optional>

#include <tactus/core/address.hpp>
#include <tactus/net/io/nic.hpp>

namespace tactus::detail {

/// The bytes of an Address's `ip`, so IPv4 is in its mapped form. As two words they stay in
/// registers, where an array would be stored and loaded again for every packet.
struct Ip {
    using Octets = std::array<std::uint8_t, 16>;

    std::uint64_t front = 0;
    std::uint64_t back = 0;

    static Ip of(const Address& address) { return load<Ip>(address.ip.data()); }
    static Ip load_ipv4(const std::uint8_t* from) {
        return {0, std::uint64_t{load<std::uint32_t>(from)} << 32 | mapped_prefix};
    }

    Octets octets() const { return std::bit_cast<Octets>(*this); }

    bool is_ipv4() const { return front == 0 && static_cast<std::uint32_t>(back) == mapped_prefix; }

    /// The last four bytes, as they lie in a header.
    std::uint32_t ipv4() const { return static_cast<std::uint32_t>(back >> 32); }

    /// False for what no single host on a wire can have: zero, loopback, multicast and broadcast.
    bool is_unicast() const {
        if (is_ipv4()) {
            const std::uint32_t first = ipv4() & 0xff;
            return first != 0 && first != 127 && first < 224;
        }
        return (front & 0xff) != 0xff && front != 0;
    }

    /// In fe80::/10.
    bool is_link_local() const { return (front & 0xc0ff) == 0x80fe; }

    /// How many leading bits it has in common with another.
    int shared_bits(const Ip& other) const {
        return front != other.front ? std::countl_zero(__builtin_bswap64(front ^ other.front))
                                    : 64 + std::countl_zero(__builtin_bswap64(back ^ other.back));
    }

    friend constexpr bool operator==(const Ip&, const Ip&) = default;

private:
    static constexpr std::uint32_t mapped_prefix = 0xffff0000;
};

/// Our address in one family, the prefix that is on the link, and the gateway to everything else.
struct Subnet {
    Ip ip{};
    int prefix_bits = 128;  ///< Of all 128, so an IPv4 /24 is 120.
    std::optional<Ip> gateway;

    /// Reads "192.0.2.7/24" or "2001:db8::7/64".
    static std::optional<Subnet> parse(std::string_view text);

    bool is_on_link(const Ip& other) const {
        return ip.shared_bits(other) >= prefix_bits || other.is_link_local();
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
        return ip.is_ipv4() ? ipv4 : ipv6;
    }

    bool owns(const Ip& ip) const {
        const std::optional<Subnet>& subnet = subnet_for(ip);
        return subnet && subnet->ip == ip;
    }
};

}  // namespace tactus::detail
