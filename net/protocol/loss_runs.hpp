// Notices a link that loses packets in runs. A client rides out one or two lost snapshots, but not
// five, and on such a link a second copy of each packet makes the gaps half as long.
#pragma once

#include <bit>
#include <utility>

#include <tactus/core/bits.hpp>
#include <tactus/net/protocol/connection.hpp>

namespace tactus::detail {

class LossRuns {
public:
    /// Once a tick. A link with a queue loses packets because it is full, and copies would add to
    /// that.
    void update(const Connection& connection, bool has_queue, Instant now) {
        if (has_queue) {
            copies_until_ = {};
            barred_until_ = now + memory;
        }
        const std::uint64_t fresh =
            connection.packets_settled() - std::exchange(judged_, connection.packets_settled());
        std::uint64_t arrived = connection.acknowledged().bits();
        // Each run of lost packets that lies between two that arrived, from the newest back.
        for (std::uint64_t back = 0;
             back < std::min<std::uint64_t>(fresh, 32) && now >= barred_until_;
             ++back, arrived >>= 1) {
            const int run = (arrived & 1) != 0 ? std::countr_zero(arrived >> 1) : 0;
            if (run >= (wants_copies(now) ? 2 : shortest_run) && run <= longest_run) {
                copies_until_ = now + memory;
            }
        }
    }

    bool wants_copies(Instant now) const { return now < copies_until_; }

private:
    /// A shorter run is common where each packet is lost by itself. A longer one is an outage.
    static constexpr int shortest_run = 4;
    static constexpr int longest_run = 16;
    static constexpr Duration memory = 30s;

    std::uint64_t judged_ = 0;
    Instant copies_until_;
    Instant barred_until_;
};

}  // namespace tactus::detail
