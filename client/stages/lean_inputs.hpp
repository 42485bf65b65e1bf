// When a client on a clean link sends its inputs. The server reads them only at a tick, so a packet
// that leaves with a tick's last input delivers them all as soon as a packet at each step would.
#pragma once

#include <tactus/sim/replication/input_batch.hpp>

namespace tactus::detail {

/// When the server ticks, in match time.
struct TickTimes {
    StepRate rate;
    Duration any_tick{};
    Duration interval{};

    /// The first of the steps that are run by the same tick as this one.
    Step first_beside(Step step) const {
        const Duration before = rate.time_of(step) - 1ns;
        const Duration since_tick = ((before - any_tick) % interval + interval) % interval;
        return rate.step_at(std::max(before - since_tick, Duration{})) + 1;
    }
};

/// The inputs that no packet has carried yet: those of the `unsent` steps up to `newest`.
struct UnsentInputs {
    UnsentInputs(const TickTimes& ticks, Step last, int unsent)
        : newest(last),
          count(unsent),
          tick_began(ticks.first_beside(last - unsent + 1)),
          end_a_tick(ticks.first_beside(last + 1) > tick_began) {}

    Step newest;
    int count;
    Step tick_began;  ///< The first step of the oldest one's tick.
    bool end_a_tick;
};

class LeanInputs {
public:
    /// Whether they must go now. A press does not wait, or a stall could make it later than it
    /// would be without lean inputs.
    bool are_due(const UnsentInputs& unsent, Step last_press) const {
        const bool has_press = unsent.newest - last_press < unsent.count;
        return unsent.count > 0 &&
               (unsent.end_a_tick || has_press || repeat_from_ || unsent.count >= most_unsent);
    }

    /// For a packet that goes now: how many of the newest inputs it must carry.
    int take(const UnsentInputs& unsent, Step last_press) {
        const Step oldest = std::min(repeat_from_.value_or(unsent.tick_began), unsent.tick_began);
        // A press at the end of a tick goes a second time with the next step, which the margin
        // leaves time for. So one lost packet loses no shot.
        if (unsent.count > 0) {
            const bool repeats = unsent.end_a_tick && unsent.newest - last_press < unsent.count;
            repeat_from_ = repeats ? std::optional(unsent.tick_began) : std::nullopt;
        }
        return static_cast<int>(
            std::clamp<std::int64_t>(unsent.newest - oldest + 1, 1, InputBatch::max_inputs));
    }

private:
    /// So that the packet after this one has room to repeat them all.
    static constexpr int most_unsent = InputBatch::max_inputs / 2;

    std::optional<Step> repeat_from_;
};

}  // namespace tactus::detail
