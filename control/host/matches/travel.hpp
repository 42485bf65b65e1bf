// Finds a seat on another map for a player whom a game has sent there, so that no crash can lose or
// double what they carry. The new seat is stored first, then their leaving the old one, and only
// then is their client told the way.
#pragma once

#include <tactus/control/host/matches/custodian.hpp>

namespace tactus::detail {

class TravelAgent {
public:
    TravelAgent(Custodian::Parts parts, Custodian& custodian)
        : parts_(parts), custodian_(custodian) {}

    /// Joins each waiting traveller to a running match of their map that has room, or to a new one.
    /// If there can be none they stay where they are, and the game is told. For one thread.
    void see_travellers_off();

    /// Reserves a seat in a match of this host, and stores that. Any thread may call it.
    std::optional<Forwarding> receive(MatchId id, std::uint64_t build, const PlayerInfo& player,
                                      std::uint64_t serial);

private:
    void arrange(const Departure& departure);
    std::optional<Forwarding> find_seat(const Departure& departure, const MatchSummary& source,
                                        const HostedMap& destination);
    std::optional<Forwarding> find_seat_abroad(const Departure& departure,
                                               const MatchSummary& source, const Map& destination);

    struct Withheld {
        Tenancy from;
        Instant since;
    };

    /// False if the checkpoint could not be stored, and it must be tried again.
    bool reveal(const Withheld& journey);

    Custodian::Parts parts_;
    Custodian& custodian_;
    std::optional<Departure> unfinished_;  ///< Its own shard did not answer.
    std::vector<Withheld> withheld_;
};

}  // namespace tactus::detail
