// The back end that goes round the kernel: UDP over one queue pair of a network card. Datagrams
// are read where the card put them, and built where it will find them.
#pragma once

#include <tactus/core/limits.hpp>
#include <tactus/net/io/ethernet/link_control.hpp>

namespace tactus::detail {

class EthernetTransport final : public Transport {
public:
    /// Datagrams that may wait for a neighbour's address, and for how long. The rest are dropped.
    static constexpr std::size_t max_waiting = 64;
    static constexpr Duration max_wait = 1s;

    /// Our addresses are announced so many times at the start, and whenever the link comes up.
    static constexpr int announcements = 3;

    /// Answers from the port that a peer wrote to, and sends all else from `own_port`. The
    /// neighbours, clock and counters must outlive it.
    EthernetTransport(std::unique_ptr<NicQueue> queue, const NicFacts& facts,
                      const Interface& interface, std::uint16_t own_port, Neighbours& neighbours,
                      const Clock& clock, TransportCounters& counters);
    EthernetTransport(const EthernetTransport&) = delete;
    EthernetTransport& operator=(const EthernetTransport&) = delete;

    std::span<const Datagram> receive() override;
    MutableBytes prepare() override;
    void send(const Address& to, std::size_t size) override;
    void flush() override;

    /// Where datagram `index` of the last batch was going. Only with `Interface::stands_for_all`.
    const Address& destination(std::size_t index) const { return destinations_[index]; }

    /// As `send`, from any address of the same family.
    void send_from(const Address& from, const Address& to, std::size_t size);

private:
    /// What sending in one family needs, so that a datagram for the gateway takes no look-up.
    struct Family {
        std::optional<Subnet> subnet;
        Address own;
        std::optional<MacAddress> gateway;
    };

    struct Waiting {
        Address from;
        Address to;
        Ip neighbour;
        Instant since;
        std::size_t size;
        std::array<std::uint8_t, max_datagram_bytes> bytes;
    };

    Family& family_of(const Ip& ip) { return families_[ip.is_ipv4() ? 0 : 1]; }

    EthernetFault take(const NicPacket& frame);
    EthernetFault take_udp(const IpHeader& ip, MutableBytes rest, bool verified);
    EthernetFault take_other(const NicPacket& frame);

    void send_to_neighbour(const Address& from, const Address& to, const Ip& neighbour,
                           std::size_t size);
    void emit(const Address& from, const Address& to, const MacAddress& mac, std::size_t size);
    void retry_waiting();
    void refresh_neighbours();
    void lose(EthernetDrop reason, std::size_t count = 1);

    std::unique_ptr<NicQueue> queue_;
    Interface interface_;
    MacAddress mac_;
    bool offloads_ipv4_;
    bool offloads_ipv6_;
    Neighbours& neighbours_;
    const Clock& clock_;
    TransportCounters& counters_;
    LinkControl control_;
    std::array<Family, 2> families_;

    /// Caches the last look-up until the next flush. A load generator sends everything to one
    /// neighbour.
    Ip last_neighbour_;
    std::optional<MacAddress> last_mac_;

    Instant now_;  ///< As of the last flush, which is close enough for the link's timers.
    Instant next_refresh_;
    int announcements_left_ = announcements;
    std::uint32_t link_ups_ = 0;

    std::uint8_t* prepared_ = nullptr;  ///< In the card's buffer, or else `scratch_`.
    std::size_t received_count_ = 0;
    std::array<Datagram, NicQueue::max_batch> received_{};
    std::array<Address, NicQueue::max_batch> destinations_{};
    std::vector<Waiting> waiting_;
    std::array<std::uint8_t, max_datagram_bytes> scratch_{};
};

}  // namespace tactus::detail
