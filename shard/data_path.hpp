// The path of a connected client's packets: into its match's tick inbox, and from there, decrypted,
// to the match. A packet costs a player nothing until it has proved to be theirs.
#pragma once

#include <tactus/net/io/transport.hpp>
#include <tactus/shard/match_table.hpp>

namespace tactus::detail {

class DataPath {
public:
    DataPath(const MatchTable& matches, MatchServices& services)
        : matches_(matches), services_(services) {}

    /// Asks for the memory that `queue` will need for the batch.
    void prefetch_for(std::span<const Datagram> batch) const;

    /// Keeps the packet for its match's next tick. False if it is not one that may wait.
    bool queue(const Datagram& datagram, Instant now) const {
        const std::optional<ConnectionId> id = Connection::id_in(datagram.bytes);
        if (!id || !is_type(datagram.bytes, PacketType::client_data)) {
            return false;
        }
        const HostedSeat target = matches_.seat_of(*id);
        return target.hosted != nullptr &&
               target.hosted->inbox.push(target.seat, *id, datagram, now);
    }

    /// Gives the match all that waits in its inbox. It must be called before each tick.
    /// It works in passes, each a short loop over many packets: decrypting, and then acting.
    void deliver(HostedMatch& hosted);

    /// Gives the match one packet at once. The session must answer to the id.
    static std::optional<DropReason> open(Connections& connections, Seat seat, Session& session,
                                          ConnectionId id, const Datagram& datagram, Instant now);

private:
    /// Decrypts packets from `next` on, until `arrived_` is full. Returns the authentic ones.
    std::span<const ArrivedPacket> authenticate(HostedMatch& hosted, TickInbox::Packet*& next);
    void refuse(Session& session, ConnectionId id, TickInbox::Packet& packet);

    const MatchTable& matches_;
    MatchServices& services_;
    std::array<ArrivedPacket, 256> arrived_;
};

}  // namespace tactus::detail
