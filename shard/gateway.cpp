#include <tactus/shard/gateway.hpp>

namespace tactus::detail {

Gateway::Gateway(std::uint8_t shard, const GatewaySettings& settings, const ClusterKey& key,
                 const MatchTable& matches, MatchServices& services)
    : matches_(matches),
      counters_(services.counters),
      data_path_(matches, services.counters),
      handshakes_(shard, settings, key, matches, services) {}

void Gateway::receive(const Datagram& datagram, Instant now) {
    if (const std::optional<DropReason> dropped = dispatch(datagram, now)) {
        counters_.drop(*dropped);
    }
}

std::optional<DropReason> Gateway::dispatch(const Datagram& datagram, Instant now) {
    if (!is_type(datagram.bytes, PacketType::client_data)) [[unlikely]] {
        return is_type(datagram.bytes, PacketType::hello)
                   ? handshakes_.receive_hello(datagram, now)
                   : handshakes_.receive_knock(datagram, now);
    }
    const std::optional<ConnectionId> id = Connection::id_in(datagram.bytes);
    if (!id) {
        return DropReason::malformed;
    }
    const HostedSeat target = matches_.seat_of(*id);
    if (DataPath::queue(target, *id, datagram, now)) [[likely]] {
        return {};
    }
    return receive_at_once(target, *id, datagram, now);
}

[[gnu::noinline]] std::optional<DropReason> Gateway::receive_at_once(const HostedSeat& target,
                                                                     ConnectionId id,
                                                                     const Datagram& datagram,
                                                                     Instant now) {
    const SeatHandshakes* accepted = target.handshakes();
    if (accepted == nullptr) {
        return DropReason::unknown_connection;
    }
    Connections& connections = target.hosted->match.connections();
    Session& session = connections.session(target.seat);
    if (!session.answers_to(id) &&
        std::ranges::count(accepted->pending, id, &PendingConnection::id) == 0) {
        return DropReason::unknown_connection;
    }
    // Packets that came earlier go first. A spectator's never wait, so there are none.
    if (!is_spectator(target.seat)) {
        data_path_.deliver(*target.hosted);
    }
    const std::optional<DropReason> dropped =
        session.answers_to(id)
            ? DataPath::open(connections, target.seat, session, id, datagram, now)
            : Handshakes::complete(target, id, datagram, now);
    target.hosted->inbox.expect(target.seat, session.connection().id(), session.address());
    return dropped;
}

}  // namespace tactus::detail
