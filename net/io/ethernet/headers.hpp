// Ethernet, VLAN, IPv4, IPv6 and UDP headers. A reader takes its header off the front of a span,
// and a writer puts its header before one, so a payload never moves. All of it runs for every
// packet, and is here to be inlined.
#pragma once

#include <tactus/net/io/ethernet/checksum.hpp>
#include <tactus/net/io/ethernet/interface.hpp>
#include <tactus/net/io/transport.hpp>

namespace tactus::detail {

enum class EtherType : std::uint16_t { ipv4 = 0x0800, arp = 0x0806, vlan = 0x8100, ipv6 = 0x86dd };
enum class IpProtocol : std::uint8_t { icmp = 1, udp = 17, ipv6_fragment = 44, icmpv6 = 58 };

inline constexpr std::size_t ethernet_header_bytes = 14;
inline constexpr std::size_t vlan_tag_bytes = 4;
inline constexpr std::size_t ipv4_header_bytes = 20;
inline constexpr std::size_t ipv6_header_bytes = 40;
inline constexpr std::size_t udp_header_bytes = 8;

/// A writer needs up to this much before its payload.
inline constexpr std::size_t max_header_bytes =
    ethernet_header_bytes + vlan_tag_bytes + ipv6_header_bytes + udp_header_bytes;

inline constexpr MacAddress broadcast_mac{0xff, 0xff, 0xff, 0xff, 0xff, 0xff};

/// True of broadcast too.
inline bool is_multicast(const MacAddress& mac) {
    return (mac[0] & 1) != 0;
}

inline std::uint16_t big_endian(std::size_t value) {
    return __builtin_bswap16(static_cast<std::uint16_t>(value));
}

inline std::uint16_t load_big_endian(const std::uint8_t* from) {
    return big_endian(load<std::uint16_t>(from));
}

inline PartialSum sum_of(const Ip& ip) {
    return (ip.front & 0xffffffff) + (ip.front >> 32) + (ip.back & 0xffffffff) + (ip.back >> 32);
}

/// The span with `count` more bytes at its front.
inline MutableBytes grow_front(MutableBytes bytes, std::size_t count) {
    return {bytes.data() - count, bytes.size() + count};
}

/// Why a reader refused, if it did.
using EthernetFault = std::optional<EthernetDrop>;

struct LinkHeader {
    MacAddress to{};
    MacAddress from{};
    std::uint16_t vlan = 0;
    EtherType type{};

    [[gnu::always_inline]] EthernetFault read(MutableBytes& rest) {
        // No Ethernet frame that we take is shorter than a tagged header.
        if (rest.size() < ethernet_header_bytes + vlan_tag_bytes) {
            return EthernetDrop::malformed;
        }
        to = load<MacAddress>(&rest[0]);
        from = load<MacAddress>(&rest[6]);
        const bool tagged = EtherType{load_big_endian(&rest[12])} == EtherType::vlan;
        vlan = tagged ? load_big_endian(&rest[14]) & 0x0fff : 0;
        const std::size_t size = ethernet_header_bytes + (tagged ? vlan_tag_bytes : 0);
        type = EtherType{load_big_endian(&rest[size - 2])};
        rest = rest.subspan(size);
        return {};
    }

    [[gnu::always_inline]] MutableBytes write_before(MutableBytes packet) const {
        const MutableBytes frame =
            grow_front(packet, ethernet_header_bytes + (vlan != 0 ? vlan_tag_bytes : 0));
        store(&frame[0], to);
        store(&frame[6], from);
        if (vlan != 0) {
            store(&frame[12], big_endian(static_cast<std::size_t>(EtherType::vlan)));
            store(&frame[14], big_endian(vlan));
        }
        store(packet.data() - 2, big_endian(static_cast<std::size_t>(type)));
        return frame;
    }
};

/// An IPv4 or IPv6 header, according to its addresses.
struct IpHeader {
    Ip from{};
    Ip to{};
    IpProtocol protocol{};
    std::uint8_t hop_limit = 64;

    EtherType ether_type() const { return to.is_ipv4() ? EtherType::ipv4 : EtherType::ipv6; }

    /// The share of a UDP or ICMPv6 checksum that stands for this header. A mapped address adds
    /// only 0xffff to its IPv4 part, which is zero to this sum.
    PartialSum pseudo_sum(std::size_t payload_bytes) const {
        return sum_of(from) + sum_of(to) + big_endian(payload_bytes) +
               big_endian(static_cast<std::size_t>(protocol));
    }

    /// Leaves the payload in `rest`, without the link's padding. Options are skipped.
    [[gnu::always_inline]] EthernetFault read_ipv4(MutableBytes& rest, bool verified) {
        if (rest.size() < ipv4_header_bytes || rest[0] >> 4 != 4) {
            return EthernetDrop::malformed;
        }
        const std::size_t size = std::size_t{4} * (rest[0] & 0x0f);
        const std::size_t total = load_big_endian(&rest[2]);
        if (size < ipv4_header_bytes || total < size || total > rest.size()) {
            return EthernetDrop::malformed;
        }
        if (!verified && !is_intact(size == ipv4_header_bytes ? sum_of<20>(rest.data())
                                                              : sum_of(rest.first(size)))) {
            return EthernetDrop::bad_checksum;
        }
        if ((load_big_endian(&rest[6]) & 0x3fff) != 0) {
            return EthernetDrop::fragment;
        }
        hop_limit = rest[8];
        protocol = IpProtocol{rest[9]};
        from = Ip::load_ipv4(&rest[12]);
        to = Ip::load_ipv4(&rest[16]);
        rest = rest.subspan(size, total - size);
        return {};
    }

    /// An extension header is left as the protocol, which nothing above takes.
    [[gnu::always_inline]] EthernetFault read_ipv6(MutableBytes& rest) {
        if (rest.size() < ipv6_header_bytes || rest[0] >> 4 != 6) {
            return EthernetDrop::malformed;
        }
        const std::size_t size = load_big_endian(&rest[4]);
        protocol = IpProtocol{rest[6]};
        hop_limit = rest[7];
        from = load<Ip>(&rest[8]);
        to = load<Ip>(&rest[24]);
        // A mapped address would pass for an IPv4 peer's.
        if (size > rest.size() - ipv6_header_bytes || from.is_ipv4() || to.is_ipv4()) {
            return EthernetDrop::malformed;
        }
        rest = rest.subspan(ipv6_header_bytes, size);
        return protocol == IpProtocol::ipv6_fragment ? EthernetFault{EthernetDrop::fragment}
                                                     : std::nullopt;
    }

    [[gnu::always_inline]] MutableBytes write_before(MutableBytes payload,
                                                     bool offloaded = false) const {
        const auto number = static_cast<std::uint8_t>(protocol);
        if (!to.is_ipv4()) {
            const MutableBytes packet = grow_front(payload, ipv6_header_bytes);
            store(&packet[0], std::uint32_t{0x60});
            store(&packet[4], big_endian(payload.size()));
            packet[6] = number;
            packet[7] = hop_limit;
            store(&packet[8], from);
            store(&packet[24], to);
            return packet;
        }
        // Built and summed in registers. It may never be fragmented, so it needs no identifier.
        const MutableBytes packet = grow_front(payload, ipv4_header_bytes);
        const std::uint32_t length = 0x45 | std::uint32_t{big_endian(packet.size())} << 16;
        const std::uint32_t dont_fragment = 0x40 << 16;
        const std::uint32_t kind = hop_limit | std::uint32_t{number} << 8;
        const PartialSum sum = PartialSum{from.ipv4()} + to.ipv4() + length + dont_fragment + kind;
        store(&packet[0], length);
        store(&packet[4], dont_fragment);
        store(&packet[8], kind | (offloaded ? 0 : std::uint32_t{checksum_for(sum)} << 16));
        store(&packet[12], from.ipv4());
        store(&packet[16], to.ipv4());
        return packet;
    }
};

struct UdpHeader {
    std::uint16_t from = 0;
    std::uint16_t to = 0;

    [[gnu::always_inline]] EthernetFault read(MutableBytes& rest, const IpHeader& ip,
                                              bool verified) {
        const std::size_t size = rest.size() < udp_header_bytes ? 0 : load_big_endian(&rest[4]);
        if (size < udp_header_bytes || size > rest.size()) {
            return EthernetDrop::malformed;
        }
        from = load_big_endian(&rest[0]);
        to = load_big_endian(&rest[2]);
        if (!verified && !passes_checksum(rest.first(size), ip)) {
            return EthernetDrop::bad_checksum;
        }
        rest = rest.subspan(udp_header_bytes, size - udp_header_bytes);
        return {};
    }

    /// A card that finishes the checksum expects to find the pseudo-header's sum in its place.
    [[gnu::always_inline]] MutableBytes write_before(MutableBytes payload, const IpHeader& ip,
                                                     bool offloaded = false) const {
        const MutableBytes datagram = grow_front(payload, udp_header_bytes);
        const std::uint32_t ports = big_endian(from) | std::uint32_t{big_endian(to)} << 16;
        const std::uint16_t length = big_endian(datagram.size());
        const PartialSum pseudo = ip.pseudo_sum(datagram.size());
        const std::uint16_t checksum =
            offloaded ? fold(pseudo) : checksum_for(pseudo + ports + length + sum_of(payload));
        store(&datagram[0], ports);
        store(&datagram[4], length);
        store<std::uint16_t>(&datagram[6], checksum == 0 ? 0xffff : checksum);
        return datagram;
    }

private:
    [[gnu::always_inline]] static bool passes_checksum(Bytes datagram, const IpHeader& ip) {
        const auto field = load<std::uint16_t>(&datagram[6]);
        if (field == 0) {
            return ip.to.is_ipv4();  // Only IPv4 lets a sender omit the checksum.
        }
        // A kernel on the far end of a virtual link leaves the sum for a card that is not there.
        const PartialSum pseudo = ip.pseudo_sum(datagram.size());
        return is_intact(pseudo + sum_of(datagram)) || field == fold(pseudo);
    }
};

}  // namespace tactus::detail
