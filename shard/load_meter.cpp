#include <tactus/shard/load_meter.hpp>

namespace tactus::detail {
namespace {

constexpr Duration load_period = 500ms;

/// Stretching is undone below this, and intervals may tighten below the next.
constexpr double comfortable = 0.5;
constexpr double light = 0.3;

/// A stretch takes effect only after clients have been told, so its result is awaited.
constexpr int periods_after_stretching = 3;

/// A shorter interval takes effect at the next tick, and two whole periods then show its load.
constexpr int periods_after_relaxing = 2;

bool affects_a_match(int level, std::uint32_t priorities) {
    return (priorities >> ((level - 1) / 2) & 1) != 0;
}

}  // namespace

bool LoadMeter::record(Duration busy, Instant now) {
    busy_ += busy;
    period_began_ = period_began_.value_or(now - busy);
    if (now - *period_began_ < load_period) {
        return false;
    }
    load_before_ = load_;
    load_ = to_seconds(busy_) / to_seconds(now - *period_began_);
    busy_ = {};
    period_began_ = now;
    return true;
}

void LoadMeter::adjust(std::uint32_t priorities, bool has_steps_left) {
    // Tightening raises the load, so it goes on until that is no longer comfortable.
    pressure_.has_spare_capacity =
        pressure_.level == 0 && load_ < (pressure_.has_spare_capacity ? comfortable : light);
    if (periods_to_wait_ > 0) {
        --periods_to_wait_;
    } else if (load_ > full) {
        stretch(priorities);
    } else if (std::max(load_, load_before_) < comfortable && pressure_.level > 0) {
        // Two periods are judged, since one may have had fewer than its share of long ticks.
        relax(priorities, has_steps_left);
    }
}

void LoadMeter::stretch(std::uint32_t priorities) {
    if (pressure_.steps_back > 0) {
        pressure_.steps_back = 0;
        periods_to_wait_ = periods_after_stretching;
        return;
    }
    for (int level = pressure_.level + 1; level <= 2 * max_tick_priority + 2; ++level) {
        if (affects_a_match(level, priorities)) {
            pressure_.level = level;
            periods_to_wait_ = periods_after_stretching;
            return;
        }
    }
}

void LoadMeter::relax(std::uint32_t priorities, bool has_steps_left) {
    periods_to_wait_ = periods_after_relaxing;
    if (has_steps_left) {
        ++pressure_.steps_back;
        return;
    }
    pressure_.steps_back = 0;
    do {
        --pressure_.level;
    } while (pressure_.level > 0 && !affects_a_match(pressure_.level, priorities));
}

}  // namespace tactus::detail
