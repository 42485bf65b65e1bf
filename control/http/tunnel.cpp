#include <tactus/control/http/tunnel.hpp>
#include <tactus/net/protocol/wire.hpp>

namespace tactus::detail {
namespace {

constexpr Duration longest_without_data = 15s;

/// More than a client sends at the highest step rate. The shard has the exact limit.
constexpr Rate tunnel_rate = Rate::per_second(400, 400);

}  // namespace

std::uint64_t total_of(const TunnelGroups& groups, Counter TunnelGroup::* counter) {
    std::uint64_t total = 0;
    for (const TunnelGroup& group : groups) {
        total += (group.*counter).value();
    }
    return total;
}

Tunnel::Tunnel(TunnelGroup& group, std::size_t place, const Address& browser, Instant now)
    : group_(group), address_(browser), played_at_(now) {
    address_.tunnel = group.queues.number_of(place);
}

void Tunnel::pass_to_shard(Bytes datagram, Instant now) {
    group_.received.add();
    if (datagram.size() > max_datagram_bytes || !allowance_.allow(tunnel_rate, now) ||
        !group_.queues.send_to_shard(address_, datagram)) {
        group_.dropped.add();
    }
}

bool Tunnel::take_from_shard(const Datagram& datagram, Instant now) {
    if (datagram.from != address_) {
        return false;
    }
    if (is_type(datagram.bytes, PacketType::server_data)) {
        played_at_ = now;
    }
    group_.replaced.add(backlog_.push(datagram.bytes, now));
    return true;
}

bool Tunnel::is_idle(Instant now) const {
    return now - played_at_ > longest_without_data;
}

}  // namespace tactus::detail
