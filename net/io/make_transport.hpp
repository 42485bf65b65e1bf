// Choosing the back end that serves a shard's socket.
#pragma once

#include <memory>
#include <string>

#include <tactus/net/io/ethernet/interface.hpp>
#include <tactus/net/io/transport.hpp>

namespace tactus::detail {

class LocalAddresses;

enum class Backend {
    automatic,  ///< io_uring where the host allows it, and plain sockets elsewhere.
    uring,
    socket,  ///< recvmmsg and sendmmsg.
    dpdk,    ///< A card of our own, and no socket. `Network` makes this one.
};

/// Whether io_uring lets the network card read datagrams where they were built.
enum class ZeroCopy {
    automatic,  ///< Until the kernel reports that it had to copy, as it must on loopback and veth.
    on,
    off,
};

struct DpdkOptions {
    NicOptions nic;
    Interface interface;

    /// Shard N listens N ports above the first. Far more cards can steer by port than by payload.
    bool port_per_shard = false;
};

struct TransportOptions {
    Backend backend = Backend::automatic;
    ZeroCopy zero_copy = ZeroCopy::automatic;
    DpdkOptions dpdk;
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
