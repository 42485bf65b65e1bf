#include <tactus/net/io/ethernet/link_control.hpp>

namespace tactus::detail {
namespace {

namespace arp {
/// For Ethernet and IPv4, up to the low byte of the operation.
constexpr std::array<std::uint8_t, 7> preamble{0, 1, 8, 0, 6, 4, 0};
constexpr std::uint8_t request = 1;
constexpr std::uint8_t reply = 2;

// Offsets.
constexpr std::size_t operation = 7;
constexpr std::size_t sender_mac = 8;
constexpr std::size_t sender_ip = 14;
constexpr std::size_t target_mac = 18;
constexpr std::size_t target_ip = 24;
constexpr std::size_t size = 28;
}  // namespace arp

namespace icmp {
constexpr std::size_t header_bytes = 8;
constexpr std::uint8_t echo_reply = 0;
constexpr std::uint8_t echo_request = 8;
constexpr std::uint8_t echo_request_v6 = 128;
constexpr std::uint8_t echo_reply_v6 = 129;
}  // namespace icmp

namespace discovery {
constexpr std::uint8_t solicitation = 135;
constexpr std::uint8_t advertisement = 136;
constexpr std::uint8_t solicited_flag = 0x40;
constexpr std::uint8_t override_flag = 0x20;

/// Every router lowers the hop limit, so this value proves that the sender is on the link.
constexpr std::uint8_t hop_limit = 255;
constexpr auto all_nodes =
    std::bit_cast<Ip>(Ip::Octets{0xff, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1});

// Offsets.
constexpr std::size_t flags = 4;
constexpr std::size_t target = 8;
constexpr std::size_t options = 24;
constexpr std::size_t option_unit = 8;

/// A solicitation gives its source's hardware address, and an advertisement its target's.
std::uint8_t mac_option(std::uint8_t type) {
    return type == solicitation ? 1 : 2;
}

/// Returns false if the options are malformed.
bool find_mac(Bytes message, std::optional<MacAddress>& mac) {
    for (Bytes rest = message.subspan(options); !rest.empty();) {
        const std::size_t size = rest.size() < option_unit ? 0 : rest[1] * option_unit;
        if (size == 0 || size > rest.size()) {
            return false;
        }
        if (rest[0] == mac_option(message[0])) {
            mac = load<MacAddress>(&rest[2]);
        }
        rest = rest.subspan(size);
    }
    return true;
}

/// The multicast group on which an address is solicited.
Ip group_of(const Ip& member) {
    const Ip::Octets ip = member.octets();
    return std::bit_cast<Ip>(
        Ip::Octets{0xff, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0xff, ip[13], ip[14], ip[15]});
}

MacAddress mac_of(const Ip& group) {
    const Ip::Octets ip = group.octets();
    return {0x33, 0x33, ip[12], ip[13], ip[14], ip[15]};
}

IpHeader header(const Ip& from, const Ip& to) {
    return {from, to, IpProtocol::icmpv6, hop_limit};
}
}  // namespace discovery

PartialSum icmp_sum(const IpHeader& ip, Bytes message) {
    return sum_of(message) + (ip.to.is_ipv4() ? 0 : ip.pseudo_sum(message.size()));
}

}  // namespace

LinkControl::LinkControl(const Interface& interface, const MacAddress& mac, Neighbours& neighbours,
                         NicQueue& queue)
    : interface_(interface), mac_(mac), neighbours_(neighbours), queue_(queue) {}

void LinkControl::learn(const Ip& ip, const MacAddress& mac, bool may_add, Instant now) {
    const std::optional<Subnet>& subnet = interface_.subnet_for(ip);
    if (subnet && ip.is_unicast() && !is_multicast(mac) && !interface_.owns(ip)) {
        neighbours_.learn(ip, mac, may_add && subnet->is_on_link(ip), now);
    }
}

EthernetFault LinkControl::receive_arp(Bytes message, Instant now) {
    if (message.size() < arp::size || !std::ranges::equal(message.first(7), arp::preamble)) {
        return EthernetDrop::malformed;
    }
    const auto mac = load<MacAddress>(&message[arp::sender_mac]);
    const Ip sender = Ip::load_ipv4(&message[arp::sender_ip]);
    const Ip target = Ip::load_ipv4(&message[arp::target_ip]);
    // Whoever an ARP message is for, it may tell of a known neighbour's move, as when a gateway
    // fails over.
    learn(sender, mac, interface_.owns(target), now);
    if (!interface_.owns(target) || interface_.owns(sender) || is_multicast(mac)) {
        return EthernetDrop::not_ours;
    }
    if (message[arp::operation] != arp::request) {
        return {};
    }
    return answers_.allow(allowance, now) ? send_arp(arp::reply, target, mac, sender)
                                          : EthernetDrop::rate_limited;
}

EthernetFault LinkControl::receive_icmp(const LinkHeader& link, const IpHeader& ip, Bytes message,
                                        Instant now) {
    if (message.size() < icmp::header_bytes || is_multicast(link.from)) {
        return EthernetDrop::malformed;
    }
    if (!is_intact(icmp_sum(ip, message))) {
        return EthernetDrop::bad_checksum;
    }
    const bool v4 = ip.to.is_ipv4();
    const std::uint8_t type = message[0];
    if (type == (v4 ? icmp::echo_request : icmp::echo_request_v6)) {
        return receive_ping(link, ip, message, now);
    }
    if (!v4 && (type == discovery::solicitation || type == discovery::advertisement)) {
        return receive_discovery(link, ip, message, now);
    }
    return EthernetDrop::not_ours;
}

EthernetFault LinkControl::receive_ping(const LinkHeader& link, const IpHeader& ip, Bytes message,
                                        Instant now) {
    if (!interface_.owns(ip.to) || !ip.from.is_unicast() || is_multicast(link.to) ||
        message.size() > NicQueue::buffer_bytes - max_header_bytes) {
        return EthernetDrop::not_ours;
    }
    if (!pings_.allow(allowance, now)) {
        return EthernetDrop::rate_limited;
    }
    const MutableBytes reply = prepare(message.size());
    if (reply.empty()) {
        return EthernetDrop::pool_empty;
    }
    reply[0] = ip.to.is_ipv4() ? icmp::echo_reply : icmp::echo_reply_v6;
    std::ranges::copy(message.subspan(4), reply.begin() + 4);
    return send_icmp(reply, {ip.to, ip.from, ip.protocol}, link.from);
}

EthernetFault LinkControl::receive_discovery(const LinkHeader& link, const IpHeader& ip,
                                             Bytes message, Instant now) {
    using namespace discovery;
    std::optional<MacAddress> mac;
    if (message.size() < options || ip.hop_limit != hop_limit || message[1] != 0 ||
        !find_mac(message, mac) || load<Ip>(&message[target]).is_ipv4()) {
        return EthernetDrop::malformed;
    }
    const Ip subject = load<Ip>(&message[target]);
    if (message[0] == advertisement) {
        const bool overrides = (message[flags] & override_flag) != 0;
        if (mac && (overrides || neighbours_.find(subject).value_or(*mac) == *mac)) {
            learn(subject, *mac, interface_.owns(ip.to), now);
        }
        return {};
    }
    if (!interface_.owns(subject)) {
        return EthernetDrop::not_ours;
    }
    if (mac) {
        learn(ip.from, *mac, true, now);
    }
    if (!answers_.allow(allowance, now)) {
        return EthernetDrop::rate_limited;
    }
    // A host with no address yet is checking that ours is free. It is not.
    if (!ip.from.is_unicast()) {
        return send_discovery(advertisement, override_flag, subject, header(subject, all_nodes),
                              mac_of(all_nodes));
    }
    return send_discovery(advertisement, solicited_flag | override_flag, subject,
                          header(subject, ip.from), link.from);
}

void LinkControl::solicit(const Ip& neighbour, Instant now) {
    using namespace discovery;
    const std::optional<Subnet>& subnet = interface_.subnet_for(neighbour);
    if (!subnet || !questions_.allow(allowance, now)) {
        return;
    }
    if (neighbour.is_ipv4()) {
        send_arp(arp::request, subnet->ip, broadcast_mac, neighbour);
    } else {
        const Ip group = group_of(neighbour);
        send_discovery(solicitation, 0, neighbour, header(subnet->ip, group), mac_of(group));
    }
}

void LinkControl::announce() {
    using namespace discovery;
    if (const std::optional<Subnet>& own = interface_.ipv4) {
        send_arp(arp::request, own->ip, broadcast_mac, own->ip);
    }
    if (const std::optional<Subnet>& own = interface_.ipv6) {
        send_discovery(advertisement, override_flag, own->ip, header(own->ip, all_nodes),
                       mac_of(all_nodes));
    }
}

std::vector<MacAddress> LinkControl::groups_of(const Interface& interface) {
    using namespace discovery;
    if (!interface.ipv6) {
        return {};
    }
    return {mac_of(all_nodes), mac_of(group_of(interface.ipv6->ip))};
}

MutableBytes LinkControl::prepare(std::size_t size) {
    const MutableBytes buffer = queue_.prepare();
    const MutableBytes room = buffer.empty() ? buffer : buffer.subspan(max_header_bytes, size);
    std::ranges::fill(room, 0);
    return room;
}

EthernetFault LinkControl::send_arp(std::uint8_t operation, const Ip& own, const MacAddress& to,
                                    const Ip& target) {
    const MutableBytes message = prepare(arp::size);
    if (message.empty()) {
        return EthernetDrop::pool_empty;
    }
    store(message.data(), arp::preamble);
    message[arp::operation] = operation;
    store(&message[arp::sender_mac], mac_);
    store(&message[arp::sender_ip], own.ipv4());
    store(&message[arp::target_mac], operation == arp::reply ? to : MacAddress{});
    store(&message[arp::target_ip], target.ipv4());
    queue_.send(LinkHeader{to, mac_, interface_.vlan, EtherType::arp}.write_before(message), {});
    return {};
}

EthernetFault LinkControl::send_discovery(std::uint8_t type, std::uint8_t flags, const Ip& target,
                                          const IpHeader& ip, const MacAddress& to) {
    const MutableBytes message = prepare(discovery::options + discovery::option_unit);
    if (message.empty()) {
        return EthernetDrop::pool_empty;
    }
    message[0] = type;
    message[discovery::flags] = flags;
    store(&message[discovery::target], target);
    message[discovery::options] = discovery::mac_option(type);
    message[discovery::options + 1] = 1;
    store(&message[discovery::options + 2], mac_);
    return send_icmp(message, ip, to);
}

EthernetFault LinkControl::send_icmp(MutableBytes message, const IpHeader& ip,
                                     const MacAddress& to) {
    store(&message[2], checksum_for(icmp_sum(ip, message)));
    const LinkHeader link{to, mac_, interface_.vlan, ip.ether_type()};
    queue_.send(link.write_before(ip.write_before(message)), {});
    return {};
}

}  // namespace tactus::detail
