#include <tactus/core/compiler.hpp>
#include <tactus/shard/gateway.hpp>

namespace tactus::detail {

Gateway::Gateway(std::uint8_t shard, const GatewaySettings& settings, const ClusterKey& key,
                 const MatchTable& matches, MatchServices& services)
    : matches_(matches),
      services_(services),
      data_path_(matches, services),
      handshakes_(shard, settings, key, matches, services) {}

TACTUS_NOINLINE std::optional<DropReason> Gateway::dispatch(const Datagram& datagram, Instant now) {
    if (!is_type(datagram.bytes, PacketType::client_data)) {
        return is_type(datagram.bytes, PacketType::hello)
                   ? handshakes_.receive_hello(datagram, now)
                   : handshakes_.receive_knock(datagram, now);
    }
    const std::optional<ConnectionId> id = Connection::id_in(datagram.bytes);
    if (!id) {
        return DropReason::malformed;
    }
    return receive_at_once(matches_.seat_of(*id), *id, datagram, now);
}

std::optional<DropReason> Gateway::receive_at_once(const HostedSeat& target, ConnectionId id,
                                                   const Datagram& datagram, Instant now) {
    const SeatHandshakes* accepted = target.handshakes();
    if (accepted == nullptr) {
        return DropReason::unknown_connection;
    }
    Connections& connections = target.hosted->match.connections();
    Session& session = connections.session(target.seat);
    if (session.has_timed_out(id)) {
        session.repeat_close(services_, datagram.bytes, datagram.from, now);
    }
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
