// What a shard needs from a way of moving datagrams. Each back end implements it.
#pragma once

#include <span>

#include <tactus/core/counter.hpp>
#include <tactus/core/datagram_sink.hpp>

namespace tactus::detail {

struct Datagram {
    Address from;
    MutableBytes bytes;  ///< Writable, so that it can be decrypted in place.
};

/// Why a transport that does the kernel's work dropped an Ethernet frame. docs/metrics.md explains
/// each.
enum class EthernetDrop : std::uint8_t {
    malformed,
    bad_checksum,
    fragment,
    not_ours,
    rate_limited,
    no_route,
    no_neighbour,
    pool_empty,
    ring_full,
};
inline constexpr std::array<std::string_view, 9> ethernet_drop_names{
    "malformed", "bad_checksum", "fragment",   "not_ours", "rate_limited",
    "no_route",  "no_neighbour", "pool_empty", "ring_full"};

/// What a transport could not deliver, and how it sent. The owner outlives the transport.
struct TransportCounters {
    Counter oversized;        ///< Arrived longer than `max_datagram_bytes`; never handed on.
    Counter send_failures;    ///< Refused by the kernel, or dropped for want of a buffer.
    Counter zero_copy_sends;  ///< Sent from a registered buffer.
    std::array<Counter, ethernet_drop_names.size()> ethernet_drops;

    Counter& dropped(EthernetDrop reason) {
        return ethernet_drops[static_cast<std::size_t>(reason)];
    }
};

/// Made, used and destroyed on one thread. No call blocks or allocates.
class Transport : public DatagramSink {
public:
    /// The next batch that has arrived, or none. Its memory is the caller's until the next call
    /// to `receive`; sending in between is fine.
    virtual std::span<const Datagram> receive() = 0;

    /// Hands all queued datagrams to the network. A full batch goes out by itself.
    virtual void flush() = 0;
};

}  // namespace tactus::detail
