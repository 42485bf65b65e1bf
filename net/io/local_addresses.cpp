#include <tactus/core/hash.hpp>
#include <tactus/net/io/local_addresses.hpp>

namespace tactus::detail {
namespace {

template <class Info>
void attach(int level, int type, const Info& info, msghdr& message, PacketInfo& room) {
    room = {};
    store(room.bytes.data(),
          cmsghdr{.cmsg_len = CMSG_LEN(sizeof info), .cmsg_level = level, .cmsg_type = type});
    store(&room.bytes[CMSG_LEN(0)], info);
    message.msg_control = room.bytes.data();
    message.msg_controllen = CMSG_SPACE(sizeof info);
}

}  // namespace

// The socket asks for one kind of ancillary data, so there is one item. It may be unaligned.
std::uint16_t LocalAddresses::number_in(Bytes ancillary) {
    if (ancillary.size() < CMSG_LEN(sizeof(in_pktinfo))) {
        return 0;
    }
    const auto level = load<int>(&ancillary[offsetof(cmsghdr, cmsg_level)]);
    const auto type = load<int>(&ancillary[offsetof(cmsghdr, cmsg_type)]);
    const Bytes info = ancillary.subspan(CMSG_LEN(0));
    if (level == IPPROTO_IP && type == IP_PKTINFO) {
        const auto octets =
            load<std::array<std::uint8_t, 4>>(&info[offsetof(in_pktinfo, ipi_spec_dst)]);
        return number_of(Address::ipv4(octets, 0));
    }
    if (level != IPPROTO_IPV6 || type != IPV6_PKTINFO || info.size() < sizeof(in6_pktinfo)) {
        return 0;
    }
    // A multicast address is no source, and a link-local one would need its interface too.
    const in6_addr ip = load<in6_pktinfo>(info.data()).ipi6_addr;
    if (IN6_IS_ADDR_MULTICAST(&ip) || IN6_IS_ADDR_LINKLOCAL(&ip)) {
        return 0;
    }
    return number_of({.ip = std::bit_cast<std::array<std::uint8_t, 16>>(ip)});
}

std::uint16_t LocalAddresses::number_of(const Address& address) {
    const std::uint64_t hash =
        mix(load<std::uint64_t>(&address.ip[0]) ^ load<std::uint64_t>(&address.ip[8]));
    return table_.number_of(address, hash);
}

void LocalAddresses::set_source(std::uint16_t number, msghdr& message, PacketInfo& room) const {
    if (number == 0) {
        return;
    }
    const Address& source = table_[number];
    if (source.is_ipv4()) {
        attach(IPPROTO_IP, IP_PKTINFO, in_pktinfo{.ipi_spec_dst = load<in_addr>(&source.ip[12])},
               message, room);
    } else {
        attach(IPPROTO_IPV6, IPV6_PKTINFO,
               in6_pktinfo{.ipi6_addr = load<in6_addr>(source.ip.data())}, message, room);
    }
}

}  // namespace tactus::detail
