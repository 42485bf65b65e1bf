// The ways back to peers, for a back end that leaves routes and neighbours to the kernel. An answer
// leaves from the address that the peer wrote to, for the neighbour that the datagram came from.
#pragma once

#include <tactus/core/hash.hpp>
#include <tactus/net/io/ethernet/headers.hpp>
#include <tactus/net/io/local_addresses.hpp>

namespace tactus::detail {

struct ReturnPath {
    Ip own;
    MacAddress neighbour{};

    friend constexpr bool operator==(const ReturnPath&, const ReturnPath&) = default;
};

/// Gives each path the number that goes in `Address::local`, above those of the kernel's sockets.
/// So the path travels with a datagram to the shard that answers it, and a connection changes path
/// only as it changes address: after a challenge. No call locks or allocates.
class ReturnPaths {
public:
    /// A peer on any further path is answered through the kernel.
    static constexpr std::size_t capacity = 16384;

    /// `sockets` is the socket group's, and may be null. Unless `is_direct`, there are no paths.
    ReturnPaths(LocalAddresses* sockets, bool is_direct)
        : sockets_(sockets), is_direct_(is_direct) {}

    std::uint16_t number_of(const ReturnPath& path) {
        if (is_direct_ && !is_multicast(path.neighbour)) {
            std::uint64_t neighbour = 0;
            store(&neighbour, path.neighbour);
            const std::uint64_t hash = mix(mix(path.own.front ^ path.own.back) ^ neighbour);
            if (const std::uint16_t number = table_.number_of(path, hash)) {
                return static_cast<std::uint16_t>(LocalAddresses::capacity + number);
            }
        }
        return socket_number_of(path);
    }

    /// Null if the number is one of the sockets'.
    const ReturnPath* find(std::uint16_t number) const {
        return number > LocalAddresses::capacity ? &table_[number - LocalAddresses::capacity]
                                                 : nullptr;
    }

    /// The number with which a socket would answer from the same address.
    std::uint16_t socket_number_of(const ReturnPath& path) {
        return sockets_ != nullptr ? sockets_->number_of({path.own.octets()}) : std::uint16_t{0};
    }

private:
    LocalAddresses* sockets_;
    bool is_direct_;
    NumberTable<ReturnPath, capacity> table_;
};

}  // namespace tactus::detail
