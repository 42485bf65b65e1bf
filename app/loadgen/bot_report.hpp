// What the bots' totals say of a stretch of time, and of the generator itself.
#pragma once

#include <tactus/app/figures.hpp>
#include <tactus/app/loadgen/bot_totals.hpp>

namespace tactus::detail {

struct BotPeriod {
    BotTotals before;
    BotTotals after;
    Duration length{};

    double count(std::uint64_t BotTotals::* total) const {
        return static_cast<double>(after.*total - before.*total);
    }

    double rate(std::uint64_t BotTotals::* total) const {
        return count(total) / to_seconds(length);
    }

    /// The ratio of two counts over the period. Zero if `whole` did not rise.
    double share(std::uint64_t BotTotals::* part, std::uint64_t BotTotals::* whole) const {
        return count(whole) > 0 ? count(part) / count(whole) : 0;
    }

    /// The share of packets lost in the worse direction. Thin bots count it exactly; without any it
    /// is the clients' estimate.
    double loss() const;

    double busy_share() const { return to_seconds(after.busy - before.busy) / to_seconds(length); }
    double late_share() const { return share(&BotTotals::late_updates, &BotTotals::updates); }

    /// The bots ran late or were about to, so the figures say more of them than of the server.
    bool is_generator_the_limit() const { return busy_share() > 0.9 || late_share() > 0.01; }

    /// For a line of progress.
    std::string traffic() const;
};

/// Counts are of the whole run, and shares of the period. Warnings go to standard error.
Figures report_bots(const BotPeriod& played, int matches);

}  // namespace tactus::detail
