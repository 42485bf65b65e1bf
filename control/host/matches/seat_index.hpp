// Who sits where: in this host's memory, and in a cluster also as seat records in Redis.
#pragma once

#include <set>

#include <tactus/control/cluster/reconnect_cache.hpp>
#include <tactus/control/host/matches/match_capture.hpp>

namespace tactus::detail {

/// Any thread may call it, while it holds the match that it names.
class SeatIndex {
public:
    /// Brings the custody and the index up to date, and adds what Redis should be told.
    void update(MatchEntry& entry, const MatchCapture& capture, Instant now,
                std::vector<SeatRecord>& records);

    /// The match has left this host. Its records are its next owner's to keep.
    void remove(const MatchEntry& entry);

    /// The matches in which the player may have a seat. The match has the last word.
    std::vector<MatchId> matches_of(std::string_view player) const;

private:
    mutable std::mutex mutex_;
    std::multiset<std::pair<std::uint64_t, MatchId>> seats_;  ///< By the hash of a name.
};

}  // namespace tactus::detail
