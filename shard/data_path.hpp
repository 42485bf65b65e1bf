// The path of a connected client's packets: into its match's tick inbox, and from there, decrypted,
// to the match. A packet costs a player nothing until it has proved to be theirs.
#pragma once

#include <tactus/net/io/transport.hpp>
#include <tactus/shard/match_table.hpp>

namespace tactus::detail {

class DataPath {
public:
    DataPath(const MatchTable& matches, PlayCounters& counters)
        : matches_(matches), counters_(counters) {}

    /// Asks for the memory that `queue` will need for the batch.
    void prefetch_for(std::span<const Datagram> batch) const;

    /// Keeps the packet for its match's next tick. False if it is not one that may wait.
    static bool queue(const HostedSeat& target, ConnectionId id, const Datagram& datagram,
                      Instant now) {
        return target.hosted != nullptr &&
               target.hosted->inbox.push(target.seat, id, datagram, now);
    }

    /// Gives the match all that waits in its inbox. It must be called before each tick.
    void deliver(HostedMatch& hosted);

    /// Gives the match one packet at once. The session must answer to the id.
    static std::optional<DropReason> open(Connections& connections, Seat seat, Session& session,
                                          ConnectionId id, const Datagram& datagram, Instant now);

private:
    const MatchTable& matches_;
    PlayCounters& counters_;
};

}  // namespace tactus::detail
