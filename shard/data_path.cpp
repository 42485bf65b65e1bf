#include <tactus/shard/data_path.hpp>

namespace tactus::detail {

void DataPath::prefetch_for(std::span<const Datagram> batch) const {
    // With no branch on what is loaded, the misses of many packets overlap.
    for (const Datagram& datagram : batch) {
        const HostedSeat target =
            matches_.seat_of(Connection::id_in(datagram.bytes).value_or(ConnectionId{}));
        if (target.hosted != nullptr) {
            target.hosted->inbox.prefetch_sender(target.seat);
        }
    }
}

void DataPath::deliver(HostedMatch& hosted) {
    Seats& seats = hosted.match.seats();
    Connections& connections = hosted.match.connections();
    TickInbox::Packet* const end = hosted.inbox.end();

    // A pipeline: a player's state is asked for, then what that state points to, then it is used.
    // Players send in turn, so after one packet for each seat all are in the cache.
    int cold_players = seats.connected();
    TickInbox::Packet* far = hosted.inbox.begin();
    TickInbox::Packet* near = far;
    const auto look_far = [&] {
        if (far != end && cold_players-- > 0) {
            connections.prefetch_player(far->seat);
            far = far->next();
        }
    };
    const auto look_near = [&] {
        if (near != end) {
            connections.prefetch_next_input(near->seat);
            near = near->next();
        }
    };
    for (int count = 0; count < 3; ++count) {
        look_far();
        look_far();
        look_near();
    }
    for (TickInbox::Packet* packet = hosted.inbox.begin(); packet != end; packet = packet->next()) {
        look_far();
        look_near();
        prefetch(packet + 8 * cache_line_bytes / sizeof(TickInbox::Packet), 2 * cache_line_bytes);

        Session& session = seats.session(packet->seat);
        const ConnectionId id = *Connection::id_in(packet->bytes());
        const std::optional<DropReason> dropped =
            session.answers_to(id) ? open(connections, packet->seat, session, id,
                                          {session.address(), packet->bytes()}, packet->arrived_at)
                                   : DropReason::unknown_connection;
        if (dropped) {
            counters_.drop(*dropped);
        }
    }
    hosted.inbox.clear();
}

std::optional<DropReason> DataPath::open(Connections& connections, Seat seat, Session& session,
                                         ConnectionId id, const Datagram& datagram, Instant now) {
    const auto opened = session.connection().open(datagram.bytes);
    if (const auto* reason = std::get_if<DropReason>(&opened)) {
        return *reason;
    }
    if (!session.allow_packet(connections.packet_rate(), now)) {
        return DropReason::rate_limited;
    }
    session.confirm_id(id);
    return connections.receive(seat, std::get<OpenedPacket>(opened), datagram.from, now);
}

}  // namespace tactus::detail
