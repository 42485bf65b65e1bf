// Finds the seats that players hold anywhere in the cluster. The seat records and the history say
// where to look, and each match's own host has the last word.
#pragma once

#include <tactus/control/cluster/cluster_locks.hpp>
#include <tactus/control/host/matches/host_status.hpp>
#include <tactus/control/host/routes/match_answers.hpp>

namespace tactus::detail {

struct HeldSeat {
    std::string player;
    MatchId match;
};

/// A player's seats cannot be known for now, by this host or by any other.
class SeatsUnknown : public HttpError {
public:
    explicit SeatsUnknown(const std::string& cause) : HttpError(503, cause + "; try again") {}
};

/// A match that has not ended, and for which no host answers.
class OwnerSilent : public SeatsUnknown {
public:
    explicit OwnerSilent(MatchRecord record);

    MatchRecord match;
};

/// Any thread may call it, while it has no MatchLock. It lets through what the database, Redis and
/// the shards throw.
struct SeatFinder {
    const MatchAnswers& answers;
    const MatchRegistry& registry;
    const SeatIndex& index;
    const HostStatus& status;
    ClusterLink* cluster;  ///< Null on a lone host.
    ClusterLocks& locks;

    /// How long the hosts take to write their seat records again, once Redis has lost them.
    Duration rewriting_time;

    /// Keep it from looking for the players' seats until they have their new ones. Another request
    /// with one of the players, or with the `key`, waits. Only if it `needs_redis` does an outage
    /// stop it.
    ClusterLocks::Lock lock(std::span<const std::string> players, bool needs_redis,
                            const std::string& key = {}) const;

    /// Where the players may have seats, with the match that may have most of them first. While
    /// Redis is away, only those of this host.
    std::vector<MatchId> likely_matches(std::span<const std::string> players) const;

    /// Every seat that one of them holds, apart from any in the match `except`. It throws a 503
    /// unless it can be sure, and sure that no recovery will bring back a seat that was left.
    std::vector<HeldSeat> held_by(std::span<const std::string> players, MatchId except = {}) const;

    /// Throws a 503 unless `held_by` can find, from any host, the seats of the last checkpoint.
    void expect_recorded(const MatchLock& locked) const;

    /// Passes a request to the host of a match that is not running here. None if the match is over.
    /// Throws OwnerSilent.
    std::optional<HttpResponse> ask_owner(MatchId match, const std::string& route,
                                          const std::string& body) const;

    /// The other end of `held_by`.
    HttpResponse confirm_seats(const Call& call) const;

private:
    std::set<MatchId> recorded_matches(std::span<const std::string> players) const;
    std::vector<std::string> seated_in(MatchId match, std::span<const std::string> players) const;
    std::vector<std::string> seated_here(const MatchLock& locked,
                                         std::span<const std::string> players) const;
};

/// The 409 for a request that wanted the seat's player to have no other.
HttpResponse already_seated(const HeldSeat& seat);

}  // namespace tactus::detail
