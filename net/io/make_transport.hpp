// Choosing the back end that serves a shard's socket.
#pragma once

#include <memory>
#include <string>

#include <tactus/net/io/ethernet/interface.hpp>
#include <tactus/net/io/transport.hpp>
#include <tactus/net/io/xdp_card.hpp>

namespace tactus::detail {

class LocalAddresses;

enum class Backend {
    automatic,  ///< io_uring where the host allows it, and plain sockets elsewhere.
    uring,
    socket,  ///< recvmmsg and sendmmsg.
    dpdk,    ///< A card of our own, and no socket. `Network` makes this one.
    xdp,     ///< AF_XDP, on a card that the kernel keeps. `Network` makes this one too.
};

struct DpdkOptions {
    NicOptions nic;
    Interface interface;

    /// Shard N listens N ports above the first. Far more cards can steer by port than by payload.
    bool port_per_shard = false;
};

struct XdpOptions {
    std::string interface;  ///< Empty: the only one that could be meant.
    XdpMode mode = XdpMode::automatic;

    /// Ethernet frames in each ring. 4,096 hold 10 ms of the input of 100 full matches.
    int ring = 4096;

    /// Answer through the card, to the neighbour that a datagram came from. Otherwise answers take
    /// the kernel's routes.
    bool direct_send = true;
};

struct TransportOptions {
    Backend backend = Backend::automatic;
    ZeroCopy zero_copy = ZeroCopy::automatic;
    DpdkOptions dpdk;
    XdpOptions xdp;
};

struct MadeTransport {
    std::unique_ptr<Transport> transport;
    Backend backend = Backend::socket;  ///< Never `automatic`.
    std::string fallback_reason;        ///< Which feature it lacks, and why. Empty if none.
};

/// Call it on the thread that will use the transport. The bound UDP socket stays the caller's, and
/// must outlive the transport. Throws std::runtime_error, with advice, if the host refuses
/// `Backend::uring`, or refuses the memory for `ZeroCopy::on`. With the socket group's
/// `local_addresses`, it answers each peer from the address that the peer wrote to.
MadeTransport make_transport(int descriptor, const TransportOptions& options,
                             TransportCounters& counters,
                             LocalAddresses* local_addresses = nullptr);

}  // namespace tactus::detail
