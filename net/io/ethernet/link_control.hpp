// What the kernel would do to keep an address reachable: ARP (RFC 826), neighbour discovery
// (RFC 4861) and answering ping. One for each queue.
#pragma once

#include <tactus/core/rate_limiter.hpp>
#include <tactus/net/io/ethernet/headers.hpp>
#include <tactus/net/io/ethernet/neighbours.hpp>

namespace tactus::detail {

class LinkControl {
public:
    /// Each kind of message has a rate limit of its own, so that a flood of pings cannot silence
    /// ARP.
    static constexpr Rate allowance = Rate::per_second(1000, 200);

    /// All that is passed by reference must outlive it, but for the hardware address.
    LinkControl(const Interface& interface, const MacAddress& mac, Neighbours& neighbours,
                NicQueue& queue);

    EthernetFault receive_arp(Bytes message, Instant now);
    EthernetFault receive_icmp(const LinkHeader& link, const IpHeader& ip, Bytes message,
                               Instant now);

    /// Asks who has an address on the link, in a family that we have an address in.
    void solicit(const Ip& neighbour, Instant now);

    /// Tells the link where our addresses are, in case they were last on another card.
    void announce();

    /// The multicast groups on which neighbour discovery reaches an interface.
    static std::vector<MacAddress> groups_of(const Interface& interface);

private:
    EthernetFault receive_ping(const LinkHeader& link, const IpHeader& ip, Bytes message,
                               Instant now);
    EthernetFault receive_discovery(const LinkHeader& link, const IpHeader& ip, Bytes message,
                                    Instant now);
    void learn(const Ip& ip, const MacAddress& mac, bool may_add, Instant now);

    EthernetFault send_arp(std::uint8_t operation, const Ip& own, const MacAddress& to,
                           const Ip& target);
    EthernetFault send_discovery(std::uint8_t type, std::uint8_t flags, const Ip& target,
                                 const IpHeader& ip, const MacAddress& to);
    EthernetFault send_icmp(MutableBytes message, const IpHeader& ip, const MacAddress& to);

    /// Zeroed room for a message, with room for headers before it. Empty if the pool is.
    MutableBytes prepare(std::size_t size);

    const Interface& interface_;
    MacAddress mac_;
    Neighbours& neighbours_;
    NicQueue& queue_;
    RateLimiter pings_;
    RateLimiter answers_;
    RateLimiter questions_;
};

}  // namespace tactus::detail
