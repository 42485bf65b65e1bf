// Frames spelt out byte by byte from the RFCs, sharing no code with the stack that they test, and
// a queue in memory to stand for the card.
#pragma once

#include <deque>
#include <utility>

#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/ethernet/ethernet_transport.hpp>

#include "core/hex.hpp"

namespace tactus::detail::frames {

inline constexpr MacAddress our_mac{2, 0, 0, 0, 0, 7};
inline constexpr MacAddress router_mac{2, 0, 0, 0, 0, 1};
inline constexpr MacAddress peer_mac{2, 0, 0, 0, 0, 9};

inline Address at(std::string_view text) {
    return parse_address(text).value();
}

inline ByteVector join(std::initializer_list<Bytes> parts) {
    ByteVector all;
    for (const Bytes part : parts) {
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

inline ByteVector word(std::size_t value) {
    return {static_cast<std::uint8_t>(value >> 8), static_cast<std::uint8_t>(value)};
}

inline ByteVector ip_of(const Address& address) {
    return {address.ip.begin() + (address.is_ipv4() ? 12 : 0), address.ip.end()};
}

inline std::size_t plain_checksum(Bytes bytes) {
    std::size_t sum = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        sum += index % 2 == 0 ? bytes[index] << 8 : bytes[index];
        sum = (sum & 0xffff) + (sum >> 16);
    }
    return 0xffff - sum;
}

/// Fills in the checksum at `offset`, over `covered_too` and the bytes.
inline ByteVector summed(ByteVector bytes, std::size_t offset, Bytes covered_too = {}) {
    bytes[offset] = bytes[offset + 1] = 0;
    std::ranges::copy(word(plain_checksum(join({covered_too, bytes}))), &bytes[offset]);
    return bytes;
}

inline ByteVector pseudo_header(const Address& from, const Address& to, int protocol,
                                std::size_t size) {
    return join({ip_of(from), ip_of(to), word(protocol), word(size)});
}

struct Link {
    MacAddress to = our_mac;
    MacAddress from = router_mac;
    int vlan = 0;

    ByteVector carry(int type, Bytes packet) const {
        const ByteVector tag = vlan == 0 ? ByteVector{} : join({word(0x8100), word(vlan)});
        return join({to, from, tag, word(type), packet});
    }

    ByteVector ip(const Address& source, const Address& target, int protocol, Bytes payload,
                  int hops = 64) const {
        if (source.is_ipv4()) {
            const ByteVector header =
                join({word(0x4500), word(20 + payload.size()), word(0), word(0x4000),
                      word(hops << 8 | protocol), word(0), ip_of(source), ip_of(target)});
            return carry(0x0800, join({summed(header, 10), payload}));
        }
        return carry(0x86dd,
                     join({word(0x6000), word(0), word(payload.size()), word(protocol << 8 | hops),
                           ip_of(source), ip_of(target), payload}));
    }

    ByteVector udp(const Address& source, const Address& target, Bytes payload) const {
        const std::size_t size = 8 + payload.size();
        ByteVector datagram =
            summed(join({word(source.port), word(target.port), word(size), word(0), payload}), 6,
                   pseudo_header(source, target, 17, size));
        if (datagram[6] == 0 && datagram[7] == 0) {
            datagram[6] = datagram[7] = 0xff;
        }
        return ip(source, target, 17, datagram);
    }

    ByteVector icmp(const Address& source, const Address& target, int type, Bytes body,
                    int hops = 64) const {
        const ByteVector message = join({word(type << 8), word(0), body});
        if (source.is_ipv4()) {
            return ip(source, target, 1, summed(message, 2), hops);
        }
        return ip(source, target, 58,
                  summed(message, 2, pseudo_header(source, target, 58, message.size())), hops);
    }

    ByteVector arp(int operation, const Address& sender, const Address& target) const {
        return carry(0x0806, join({from_hex("000108000604"), word(operation), from, ip_of(sender),
                                   operation == 2 ? to : MacAddress{}, ip_of(target)}));
    }

    ByteVector solicitation(const Address& source, const Address& group, const Address& wanted,
                            int hops = 255) const {
        return icmp(source, group, 135, join({word(0), word(0), wanted.ip, word(0x0101), from}),
                    hops);
    }

    ByteVector advertisement(const Address& source, const Address& target, int flags) const {
        return icmp(source, target, 136,
                    join({word(flags << 8), word(0), source.ip, word(0x0201), from}), 255);
    }
};

/// Each frame is an allocation of its own length, so that a sanitizer sees any overrun.
class MemoryQueue final : public NicQueue {
public:
    std::span<const NicPacket> receive() override {
        lent_.clear();
        batch_.clear();
        for (; !arriving.empty() && lent_.size() < max_batch; arriving.pop_front()) {
            lent_.emplace_back(arriving.front().begin(), arriving.front().end());
            batch_.push_back({lent_.back(), verified, stripped_vlan});
        }
        return batch_;
    }

    std::uint32_t link_ups() const override { return times_up; }
    MutableBytes prepare() override { return pool_is_empty ? MutableBytes{} : buffer_; }

    void send(MutableBytes frame, ChecksumRequest request) override {
        last_request = request;
        last_frame_end = frame.data() + frame.size();
        if (ring_is_full) {
            ++refused_;
        } else {
            sent.emplace_back(frame.begin(), frame.end());
        }
    }

    std::size_t flush() override { return std::exchange(refused_, 0); }

    std::deque<ByteVector> arriving;
    bool verified = false;
    std::uint16_t stripped_vlan = 0;
    bool pool_is_empty = false;
    bool ring_is_full = false;
    std::uint32_t times_up = 0;

    std::vector<ByteVector> sent;
    ChecksumRequest last_request;
    const std::uint8_t* last_frame_end = nullptr;

private:
    std::deque<ByteVector> lent_;
    std::vector<NicPacket> batch_;
    ByteVector buffer_ = ByteVector(buffer_bytes, 0xcc);
    std::size_t refused_ = 0;
};

/// 192.0.2.7/24 and 2001:db8::7/64 on port 7777, behind 192.0.2.1 and fe80::1.
inline Interface dual_stack(std::uint16_t vlan = 0) {
    const auto subnet = [](std::string_view own, std::string_view gateway) {
        Subnet made = Subnet::parse(own).value();
        made.gateway = parse_bare_ip(gateway);
        return made;
    };
    return {subnet("192.0.2.7/24", "192.0.2.1"), subnet("2001:db8::7/64", "fe80::1"), vlan, 7777};
}

/// The families in which the card finishes checksums.
struct Offloads {
    bool ipv4 = false;
    bool ipv6 = false;
};

/// A transport on a memory queue, in virtual time.
class Station {
public:
    explicit Station(const Interface& interface = dual_stack(), Offloads offloads = {},
                     Neighbours* shared = nullptr)
        : queue(*new MemoryQueue),
          neighbours(interface),
          transport(std::unique_ptr<NicQueue>(&queue), {our_mac, offloads.ipv4, offloads.ipv6},
                    interface, interface.port, shared != nullptr ? *shared : neighbours, clock,
                    counters) {}

    std::span<const Datagram> take(const ByteVector& frame) {
        queue.arriving.push_back(frame);
        return transport.receive();
    }

    void send(const Address& to, Bytes payload) {
        std::ranges::copy(payload, transport.prepare().begin());
        transport.send(to, payload.size());
    }

    /// What has left since the last call.
    std::vector<ByteVector> sent(Duration after = {}) {
        clock.advance(after);
        transport.flush();
        return std::exchange(queue.sent, {});
    }

    /// Gets the announcements over with, and has both gateways answer.
    void settle(int vlan = 0) {
        const Link router{.vlan = vlan};
        take(router.arp(2, at("192.0.2.1:0"), at("192.0.2.7:0")));
        take(router.advertisement(at("[fe80::1]:0"), at("[2001:db8::7]:0"), 0x60));
        for (int round = 0; round < 4; ++round) {
            sent(250ms);
        }
    }

    std::uint64_t dropped(EthernetDrop reason) { return counters.dropped(reason).value(); }

    MemoryQueue& queue;
    VirtualClock clock;
    TransportCounters counters;
    Neighbours neighbours;
    EthernetTransport transport;
};

inline const Address server4 = at("192.0.2.7:7777");
inline const Address server6 = at("[2001:db8::7]:7777");
inline const Address far4 = at("203.0.113.9:5000");
inline const Address far6 = at("[2001:db8:1::9]:5000");
inline const Address near4 = at("192.0.2.9:5000");
inline const Address near6 = at("[2001:db8::9]:5000");
inline const ByteVector hello = from_hex("68656c6c6f");

}  // namespace tactus::detail::frames
