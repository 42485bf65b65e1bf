// The server's UDP sockets: one for each shard, all on the same port.
#pragma once

#include <memory>
#include <vector>

#include <tactus/core/address.hpp>
#include <tactus/net/io/descriptor.hpp>
#include <tactus/net/io/local_addresses.hpp>

namespace tactus::detail {

/// The sockets close together, because closing one would renumber the rest. So the group must
/// outlive every transport made from it.
class SocketGroup {
public:
    /// The buffer size for each socket and direction. The kernel doubles it, and charges about 800
    /// B for an input packet, so it holds 100 ms of traffic at 100,000 packets a second.
    static constexpr int buffer_bytes = 4 << 20;

    /// Binding [::] serves IPv4 as well. With `steer`, byte 1 of a datagram, modulo `count`, picks
    /// its socket, and a shorter datagram goes to socket 0. Without, the kernel hashes the sender's
    /// address. Throws std::runtime_error, with advice, if the address cannot be had.
    SocketGroup(const Address& bind, int count, bool steer);

    /// With the port that the kernel chose, if 0 was asked for.
    Address address() const { return address_; }

    int descriptor(int index) const { return sockets_[index].number(); }

    /// Null unless it is bound to every address. Then each datagram comes with the one it was for.
    LocalAddresses* local_addresses() const { return local_addresses_.get(); }

    /// Datagrams that the kernel has dropped at these sockets, as when a buffer was full.
    std::uint64_t receive_drops() const;

private:
    Address address_;
    std::vector<Descriptor> sockets_;
    std::unique_ptr<LocalAddresses> local_addresses_;
};

}  // namespace tactus::detail
