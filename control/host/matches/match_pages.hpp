// Which pages of a match's memory are resident. A small match has them all from the start. A large
// one leaves to the system what only further players will need, and it is brought in, off the
// shard, before they connect. So a tick takes no page fault either way.
#pragma once

#include <mutex>

#include <tactus/control/support/allocation_meter.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {

/// Any thread may call it. No call changes what the match's memory holds.
class MatchPages {
public:
    /// For a match that has just been made under the meter.
    MatchPages(Match& made, const AllocationMeter& meter);

    /// Makes ready for players in this many seats, from the first.
    void cover(int seats);

    /// The same for every seat that has been taken, in a match that no shard has yet.
    void cover_taken(const Match& match);

private:
    struct Run {
        int first_seat = 0;
        std::uintptr_t start = 0;
        std::uintptr_t end = 0;
    };

    static std::vector<Run> joined(std::vector<Run> runs);

    std::mutex mutex_;
    std::vector<Run> absent_;  ///< By falling seat.
};

}  // namespace tactus::detail
