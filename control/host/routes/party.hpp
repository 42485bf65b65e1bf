// Players who take their seats in one match together, or not at all.
#pragma once

#include <tactus/control/api/requests.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {

/// It is made off the shard. `fit` and `seat` run on one, and do not allocate.
class Party {
public:
    /// Throws a 400 if a player's data is bad, or if an empty match of the map could not take them.
    Party(const JoinRequest& wanted, const Map& map);

    enum class Entry : std::uint8_t {
        join,      ///< Into a running match, if it is open and has room.
        founding,  ///< Into the match that was made for them, whether or not its game has closed
                   ///< it.
        rejoin,    ///< As `join`, but only where one of them has a seat already.
        reclaim,   ///< Only where all of them have.
        repeat,    ///< Only those who still have their seats get tickets.
    };

    enum class Fit : std::uint8_t {
        fits,
        does_not_fit,
        in_doubt,  ///< One has a seat there that is for a journey which may not have happened.
    };

    Fit fit(Match& match, Entry entry);

    /// Reserves their seats if they fit.
    Fit seat(Match& match, Entry entry, Instant now);

    int size() const { return static_cast<int>(players_.size()); }

    // After `seat`, in the roster's order.
    std::span<const PlayerInfo> players() const { return players_; }
    std::span<const std::optional<SeatGrant>> grants() const { return grants_; }

private:
    using TeamSizes = std::array<int, max_teams>;

    /// Gives each player who has no seat a team. False if the teams have no room for them.
    bool choose_teams(TeamSizes sizes, int seats);

    /// None if they are on several already, or there is no team for them.
    std::optional<Team> shared_team(const TeamSizes& sizes) const;
    Team smallest_team(const TeamSizes& sizes) const;

    TeamRequest request_;
    std::vector<PlayerInfo> players_;
    std::vector<Team> named_teams_;  ///< Zero where the request names none.
    std::vector<bool> is_seated_;    ///< In the match that was last looked at.
    std::vector<std::uint64_t> serials_;
    std::vector<std::optional<SeatGrant>> grants_;
};

}  // namespace tactus::detail
