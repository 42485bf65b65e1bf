// Finds a seat on another map for a player whom a game has sent there, so that no crash can lose or
// double what they carry. The new seat is stored first, then their leaving the old one, and only
// then is their client told the way.
#pragma once

#include <tactus/control/host/matches/match_lifecycle.hpp>

namespace tactus::detail {

class TravelService {
public:
    TravelService(MatchLifecycle::Parts parts, MatchLifecycle& lifecycle)
        : parts_(parts), lifecycle_(lifecycle) {}

    /// Joins each waiting traveller to a running match of their map that has room, or to a new one.
    /// If there can be none they stay where they are, and the game is told. For one thread.
    void see_travellers_off();

    /// Reserves a seat in a match of this host, and stores that. Any thread may call it.
    std::optional<TravelDestination> receive(MatchId id, std::uint64_t build,
                                             const PlayerInfo& player, std::uint64_t serial);

private:
    void arrange(const TravelRequest& request);
    std::optional<TravelDestination> find_seat(const TravelRequest& request,
                                               const MatchSummary& source,
                                               const HostedMap& destination);
    std::optional<TravelDestination> find_seat_abroad(const TravelRequest& request,
                                                      const MatchSummary& source,
                                                      const Map& destination);

    struct Withheld {
        SeatGrant from;
        Instant since;
    };

    /// False if the checkpoint could not be stored, and it must be tried again.
    bool reveal(const Withheld& journey);

    MatchLifecycle::Parts parts_;
    MatchLifecycle& lifecycle_;
    std::optional<TravelRequest> unfinished_;  ///< Its own shard did not answer.
    std::vector<Withheld> withheld_;
};

}  // namespace tactus::detail
