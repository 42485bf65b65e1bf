#include <tactus/core/compiler.hpp>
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

TACTUS_NOINLINE void DataPath::deliver(HostedMatch& hosted) {
    for (TickInbox::Packet* next = hosted.inbox.begin(); next != hosted.inbox.end();) {
        hosted.match.connections().receive_all(authenticate(hosted, next));
    }
    hosted.inbox.clear();
}

TACTUS_FLATTEN std::span<const ArrivedPacket> DataPath::authenticate(HostedMatch& hosted,
                                                                     TickInbox::Packet*& next) {
    Session* const sessions = hosted.match.seats().sessions().data();
    TickInbox::Packet* const end = hosted.inbox.end();

    // Keys are asked for a few packets ahead. Players send in turn, so after one packet for each
    // seat all are in the cache.
    int cold_players = hosted.match.seats().connected();
    TickInbox::Packet* ahead = next;
    const auto look_ahead = [&] {
        if (ahead != end) {
            sessions[ahead->seat.index].prefetch_head();
            sessions[ahead->seat.index].connection().prefetch_for_open();
            ahead = ahead->next();
        }
    };
    for (int count = 0; count < 4; ++count) {
        look_ahead();
    }
    std::size_t count = 0;
    TickInbox::Packet* packet = next;
    for (; packet != end && count < arrived_.size(); packet = packet->next()) {
        prefetch(packet + 8 * cache_line_bytes / sizeof(TickInbox::Packet), 2 * cache_line_bytes);
        if (cold_players-- > 0) {
            look_ahead();
            hosted.match.connections().prefetch_player(packet->seat);
        }
        Session& session = sessions[packet->seat.index];
        const auto id = load<ConnectionId>(packet->bytes().data() + steering_offset);
        if (!session.answers_to(id)) [[unlikely]] {
            refuse(session, id, *packet);
            continue;
        }
        const auto decrypted = session.connection().authenticate(packet->bytes());
        if (const auto* authentic = std::get_if<AuthenticPacket>(&decrypted)) [[likely]] {
            ArrivedPacket& arrived = arrived_[count++];
            arrived.packet.number = authentic->number;
            arrived.packet.text = authentic->text;
            arrived.id = id;
            arrived.arrived_at = packet->arrived_at;
            arrived.seat = packet->seat;
        } else {
            services_.counters.drop(std::get<DropReason>(decrypted));
        }
    }
    next = packet;
    return std::span(arrived_).first(count);
}

TACTUS_NOINLINE void DataPath::refuse(Session& session, ConnectionId id,
                                      TickInbox::Packet& packet) {
    if (session.has_timed_out(id)) {
        session.repeat_close(services_, packet.bytes(), session.address(), packet.arrived_at);
    }
    services_.counters.drop(DropReason::unknown_connection);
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
