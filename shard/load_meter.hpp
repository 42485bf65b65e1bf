// How busy a shard is, and what that asks of its matches.
#pragma once

#include <tactus/match/governor.hpp>

namespace tactus::detail {

class LoadMeter {
public:
    /// Above this share of a core, intervals stretch and new matches are refused.
    static constexpr double full = 0.8;

    /// Call it after each wake. True when a period has ended, and `adjust` is due.
    bool record(Duration busy, Instant now);

    /// `priorities` has a bit for each priority at which some match can stretch. While any
    /// match `has_steps_left`, relief comes by a step back, and the level stays.
    void adjust(std::uint32_t priorities, bool has_steps_left = false);

    double load() const { return load_; }
    const Pressure& pressure() const { return pressure_; }

private:
    void stretch(std::uint32_t priorities);
    void relax(std::uint32_t priorities, bool has_steps_left);

    std::optional<Instant> period_began_;
    Duration busy_{};
    double load_ = 0;
    double load_before_ = 0;
    int periods_to_wait_ = 0;
    Pressure pressure_;
};

}  // namespace tactus::detail
