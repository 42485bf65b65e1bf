#include <tactus/core/assert.hpp>
#include <tactus/net/io/ethernet/ethernet_transport.hpp>

namespace tactus::detail {
namespace {

/// A burst may have no datagram for the shard. Reading up to this many bursts in one call gets past
/// a flood of such Ethernet frames, and still returns.
constexpr int max_bursts = 16;

/// Where a datagram starts in a buffer. Its family is not yet known, so there is room for any
/// headers. An Ethernet frame with the usual ones, IPv4 and no tag, starts on a cache line.
constexpr std::size_t payload_offset =
    64 + ethernet_header_bytes + ipv4_header_bytes + udp_header_bytes;
static_assert(payload_offset >= max_header_bytes &&
              payload_offset + max_datagram_bytes <= NicQueue::buffer_bytes);

constexpr Duration refresh_interval = 250ms;

}  // namespace

EthernetTransport::EthernetTransport(std::unique_ptr<NicQueue> queue, const NicFacts& facts,
                                     const Interface& interface, std::uint16_t own_port,
                                     Neighbours& neighbours, const Clock& clock,
                                     TransportCounters& counters)
    : queue_(std::move(queue)),
      interface_(interface),
      mac_(facts.mac),
      offloads_ipv4_(facts.finishes_ipv4_checksums),
      offloads_ipv6_(facts.finishes_ipv6_checksums),
      neighbours_(neighbours),
      clock_(clock),
      counters_(counters),
      control_(interface_, mac_, neighbours, *queue_),
      now_(clock.now()),
      next_refresh_(now_) {
    for (const std::optional<Subnet>& subnet : {interface.ipv4, interface.ipv6}) {
        if (subnet) {
            family_of(subnet->ip) = {subnet, {subnet->ip.octets(), own_port}};
        }
    }
    waiting_.reserve(max_waiting);
}

std::span<const Datagram> EthernetTransport::receive() {
    received_count_ = 0;
    for (int bursts = 0; bursts < max_bursts && received_count_ == 0; ++bursts) {
        const std::span<const NicPacket> frames = queue_->receive();
        if (frames.empty()) {
            break;
        }
        for (const NicPacket& frame : frames) {
            if (const EthernetFault fault = take(frame)) [[unlikely]] {
                counters_.dropped(*fault).add();
            }
        }
    }
    return {received_.data(), received_count_};
}

[[gnu::always_inline]] inline EthernetFault EthernetTransport::take(const NicPacket& frame) {
    MutableBytes rest = frame.bytes;
    LinkHeader link;
    if (const EthernetFault fault = link.read(rest)) {
        return fault;
    }
    // Accept one VLAN tag, whether or not the driver has taken it out.
    if (std::max(link.vlan, frame.stripped_vlan) != interface_.vlan ||
        std::min(link.vlan, frame.stripped_vlan) != 0) {
        return EthernetDrop::not_ours;
    }
    if (std::memcmp(frame.bytes.data(), mac_.data(), sizeof mac_) != 0) {
        return is_multicast(link.to) ? take_other(frame) : EthernetDrop::not_ours;
    }
    // `take_udp` is called in two places, so that each copy is compiled for one family.
    if (link.type == EtherType::ipv4) [[likely]] {
        if (IpHeader ip; !ip.read_ipv4(rest, frame.verified) && ip.protocol == IpProtocol::udp) {
            return take_udp(ip, rest, frame.verified);
        }
    } else if (link.type == EtherType::ipv6) {
        if (IpHeader ip; !ip.read_ipv6(rest) && ip.protocol == IpProtocol::udp) {
            return take_udp(ip, rest, frame.verified);
        }
    }
    return take_other(frame);
}

[[gnu::always_inline]] inline EthernetFault EthernetTransport::take_udp(const IpHeader& ip,
                                                                        MutableBytes rest,
                                                                        bool verified) {
    UdpHeader udp;
    if (const EthernetFault fault = udp.read(rest, ip, verified)) {
        return fault;
    }
    if (interface_.stands_for_all) {
        destinations_[received_count_] = {ip.to.octets(), udp.to};
    } else if (!interface_.owns(ip.to) || udp.to < interface_.port ||
               udp.to >= interface_.port + interface_.ports) {
        return EthernetDrop::not_ours;
    }
    // An answer to such a sender would reach many hosts, or none.
    if (!ip.from.is_unicast() || udp.from == 0) {
        return EthernetDrop::malformed;
    }
    if (rest.size() > max_datagram_bytes) {
        counters_.oversized.add();
        return {};
    }
    Datagram& datagram = received_[received_count_++];
    store(&datagram.from.ip[0], ip.from.front);
    store(&datagram.from.ip[8], ip.from.back);
    datagram.from.port = udp.from;
    if (interface_.ports > 1) {
        datagram.from.local = static_cast<std::uint16_t>(udp.to - interface_.port + 1);
    }
    datagram.bytes = rest;
    return {};
}

/// Handles all but valid UDP packets for our card. That is rare, so the Ethernet frame is read
/// again from the start.
[[gnu::noinline]] EthernetFault EthernetTransport::take_other(const NicPacket& frame) {
    MutableBytes rest = frame.bytes;
    LinkHeader link;
    link.read(rest);
    if (link.type == EtherType::arp) {
        return control_.receive_arp(rest, now_);
    }
    const bool v4 = link.type == EtherType::ipv4;
    if (!v4 && link.type != EtherType::ipv6) {
        return EthernetDrop::not_ours;
    }
    IpHeader ip;
    if (const EthernetFault fault = v4 ? ip.read_ipv4(rest, frame.verified) : ip.read_ipv6(rest)) {
        return fault;
    }
    if (ip.protocol != (v4 ? IpProtocol::icmp : IpProtocol::icmpv6)) {
        return EthernetDrop::not_ours;
    }
    return control_.receive_icmp(link, ip, rest, now_);
}

MutableBytes EthernetTransport::prepare() {
    const MutableBytes buffer = queue_->prepare();
    prepared_ = buffer.empty() ? scratch_.data() : &buffer[payload_offset];
    return {prepared_, max_datagram_bytes};
}

void EthernetTransport::send(const Address& to, std::size_t size) {
    // There is one address in each family, so only the port can differ from the one written to.
    Address from = family_of(Ip::of(to)).own;
    if (to.local != 0) {
        from.port = static_cast<std::uint16_t>(interface_.port + to.local - 1);
    }
    send_from(from, to, size);
}

void EthernetTransport::send_from(const Address& from, const Address& to, std::size_t size) {
    require(prepared_ != nullptr && size <= max_datagram_bytes, "a datagram is prepared, and fits");
    const Ip ip = Ip::of(to);
    const Family& family = family_of(ip);
    if (family.subnet && family.subnet->is_on_link(ip)) {
        send_to_neighbour(from, to, ip, size);
    } else if (family.gateway) [[likely]] {
        emit(from, to, *family.gateway, size);
    } else if (family.subnet && family.subnet->gateway) {
        send_to_neighbour(from, to, *family.subnet->gateway, size);
    } else {
        lose(EthernetDrop::no_route);
    }
    prepared_ = nullptr;
}

void EthernetTransport::emit(const Address& from, const Address& to, const MacAddress& mac,
                             std::size_t size) {
    if (prepared_ == scratch_.data()) [[unlikely]] {
        lose(EthernetDrop::pool_empty);
        return;
    }
    const IpHeader ip{Ip::of(from), Ip::of(to), IpProtocol::udp};
    const bool offloaded = ip.to.is_ipv4() ? offloads_ipv4_ : offloads_ipv6_;
    const MutableBytes datagram =
        UdpHeader{from.port, to.port}.write_before({prepared_, size}, ip, offloaded);
    const MutableBytes packet = ip.write_before(datagram, offloaded);
    const MutableBytes frame =
        LinkHeader{mac, mac_, interface_.vlan, ip.ether_type()}.write_before(packet);
    const ChecksumRequest request{static_cast<std::uint8_t>(frame.size() - packet.size()),
                                  static_cast<std::uint8_t>(packet.size() - datagram.size())};
    queue_->send(frame, offloaded ? request : ChecksumRequest{});
}

[[gnu::noinline]] void EthernetTransport::send_to_neighbour(const Address& from, const Address& to,
                                                            const Ip& neighbour, std::size_t size) {
    if (last_mac_ && neighbour == last_neighbour_) {
        emit(from, to, *last_mac_, size);
        return;
    }
    last_neighbour_ = neighbour;
    last_mac_ = neighbours_.find(neighbour);
    if (last_mac_) {
        emit(from, to, *last_mac_, size);
        if (neighbours_.claim_refresh(neighbour, now_)) {
            control_.solicit(neighbour, now_);
        }
        return;
    }
    const bool asked = std::ranges::count(waiting_, neighbour, &Waiting::neighbour) > 0;
    if (waiting_.size() < max_waiting) {
        waiting_.push_back({from, to, neighbour, now_, size});
        std::copy_n(prepared_, size, waiting_.back().bytes.begin());
    } else {
        lose(EthernetDrop::no_neighbour);
    }
    if (!asked) {
        control_.solicit(neighbour, now_);
    }
}

void EthernetTransport::retry_waiting() {
    std::erase_if(waiting_, [&](const Waiting& pending) {
        const std::optional<MacAddress> mac = neighbours_.find(pending.neighbour);
        const bool expired = now_ - pending.since >= max_wait;
        if (mac) {
            std::copy_n(pending.bytes.begin(), pending.size, prepare().begin());
            emit(pending.from, pending.to, *mac, pending.size);
        } else if (expired) {
            lose(EthernetDrop::no_neighbour);
        }
        return mac || expired;
    });
}

void EthernetTransport::flush() {
    now_ = clock_.now();
    last_mac_.reset();
    for (Family& family : families_) {
        if (family.subnet && family.subnet->gateway) {
            family.gateway = neighbours_.find(*family.subnet->gateway);
        }
    }
    retry_waiting();
    lose(EthernetDrop::ring_full, queue_->flush());
    if (now_ >= next_refresh_) {
        next_refresh_ = now_ + refresh_interval;
        refresh_neighbours();
    }
}

void EthernetTransport::refresh_neighbours() {
    if (const std::uint32_t link_ups = queue_->link_ups(); link_ups != link_ups_) {
        link_ups_ = link_ups;
        announcements_left_ = announcements;
    }
    if (announcements_left_ > 0) {
        control_.announce();
    }
    for (const Family& family : families_) {
        if (family.subnet && family.subnet->gateway &&
            neighbours_.claim_refresh(*family.subnet->gateway, now_)) {
            control_.solicit(*family.subnet->gateway, now_);
        }
    }
    for (const Waiting& pending : waiting_) {
        if (&pending == &*std::ranges::find(waiting_, pending.neighbour, &Waiting::neighbour)) {
            control_.solicit(pending.neighbour, now_);
        }
    }
    // A link that is not up yet refuses the announcements. That loses nothing, since they will be
    // sent again.
    if (queue_->flush() == 0 && announcements_left_ > 0) {
        --announcements_left_;
    }
}

void EthernetTransport::lose(EthernetDrop reason, std::size_t count) {
    counters_.dropped(reason).add(count);
    counters_.send_failures.add(count);
}

}  // namespace tactus::detail
