// For sockets that are bound to 0.0.0.0 or [::]: which of the host's addresses a datagram came to,
// so that the answer can leave from the same one. Left to itself the kernel picks the source by the
// route, and a player's NAT drops an answer from an address that the player never wrote to.
#pragma once

#include <tactus/core/bytes.hpp>
#include <tactus/net/io/number_table.hpp>
#include <tactus/net/io/socket_address.hpp>

namespace tactus::detail {

/// The ancillary data of one datagram, in or out.
struct alignas(cmsghdr) PacketInfo {
    static constexpr std::size_t capacity = CMSG_SPACE(sizeof(in6_pktinfo));

    std::array<std::uint8_t, capacity> bytes;
};

/// Gives each address the number that goes in `Address::local`. The shards share one, since the
/// shard that reads a datagram may not be the one that answers it. No call locks or allocates.
class LocalAddresses {
public:
    /// Datagrams to any further addresses are answered from the one that the kernel picks.
    static constexpr std::size_t capacity = 1024;

    /// From the ancillary data that came with a datagram. Zero if it names no usable address.
    std::uint16_t number_in(Bytes ancillary);

    /// For an address with no port. Zero if there is no room for it.
    std::uint16_t number_of(const Address& address);

    /// Makes `message` leave from the address of that number, unless it is zero. `room` must last
    /// as long as the message.
    void set_source(std::uint16_t number, msghdr& message, PacketInfo& room) const;

private:
    NumberTable<Address, capacity> table_;
};

}  // namespace tactus::detail
