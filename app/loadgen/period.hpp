// A stretch of time under load, as both the bots and the host saw it, and whether it was sustained.
#pragma once

#include <tactus/app/loadgen/bot_report.hpp>
#include <tactus/app/loadgen/server_reading.hpp>

namespace tactus::detail {

/// The value that this share of them lie below, between two if need be. Zero if there are none.
double quantile(std::vector<double> values, double share);

/// The bots' totals and the host's metrics at one moment.
struct Moment {
    Instant time;
    int matches = 0;
    int wanted = 0;  ///< Players who should be playing.
    BotTotals bots;
    ServerReading server;
};

class Period {
public:
    static constexpr double most_loss = 0.001;
    static constexpr double most_late_ticks = 0.01;
    static constexpr Duration tick_lateness = 5ms;

    /// Below this the bots were not sending a packet for each step, so the load was not the one
    /// named.
    static constexpr double least_offered = 0.99;

    Period(Moment start, Moment end)
        : start_(std::move(start)),
          end_(std::move(end)),
          bots_{start_.bots, end_.bots, end_.time - start_.time} {}

    const Moment& end() const { return end_; }
    const BotPeriod& bots() const { return bots_; }
    double seconds() const { return to_seconds(bots_.length); }

    /// How much one of the host's counters rose.
    double count(std::string_view name, std::string_view label = {}) const {
        return end_.server.sum(name, label) - start_.server.sum(name, label);
    }

    double packets_per_second() const;
    double late_tick_share() const;
    double missed_input_share() const;

    /// Input packets sent, for each step that a player was in.
    double offered_share() const;

    /// The share of the time that the busiest shard was working.
    double busy_share() const;
    double memory_mib() const;

    /// Why the load was not sustained. Empty if it was: everyone played throughout, under 0.1% of
    /// packets were lost either way, and 99% of ticks began within 5 ms of their time.
    std::string shortfall() const;

    /// The columns that every pattern's table has, after those of its own.
    Figures::Row row(Figures::Row own) const;

private:
    Moment start_;
    Moment end_;
    BotPeriod bots_;
};

}  // namespace tactus::detail
