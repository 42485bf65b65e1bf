// What a client learns of its way to the server, beyond the mean delay: stalls that recur, and a
// queue of its own making.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Wi-Fi that scans holds packets back every few seconds, and radio links lose them in runs.
class StallHistory {
public:
    /// At each snapshot: how long the server had then been waiting for a packet that was on its
    /// way.
    void note_wait(Duration wait, Instant now) {
        if (wait >= shortest_stall) {
            current_ = std::max(current_, wait);
            return;
        }
        if (current_ > Duration{} && current_ <= longest_stall) {
            std::shift_right(stalls_.begin(), stalls_.end(), 1);
            stalls_.front() = {now, current_};
        }
        current_ = {};
    }

    bool has_any(Instant now) const {
        return stalls_.front().length > Duration{} && now - stalls_.front().ended_at <= memory;
    }

    /// The second longest of late, since one stall by itself foretells nothing.
    Duration recurring(Instant now) const {
        Duration longest{};
        Duration second{};
        for (const Stall& stall : stalls_) {
            if (stall.length == Duration{} || now - stall.ended_at > memory) {
                break;
            }
            second = std::max(second, std::min(longest, stall.length));
            longest = std::max(longest, stall.length);
        }
        return second;
    }

private:
    /// Below this the usual margin will do. Above the next, no margin would.
    static constexpr Duration shortest_stall = 30ms;
    static constexpr Duration longest_stall = 400ms;
    static constexpr Duration memory = 15s;

    struct Stall {
        Instant ended_at;
        Duration length{};
    };

    Duration current_{};
    std::array<Stall, 8> stalls_{};  ///< Newest first.
};

/// Sends a packet only every few steps while the way up is too slow for one at each. No input is
/// left out: each packet carries more.
class InputStride {
public:
    /// At each snapshot that acknowledges a packet. `uplink` is that packet's delay, give or take a
    /// constant.
    void note_delays(Duration uplink, Duration round_trip, Instant now) {
        round_.lower_to({uplink, round_trip});
        if (now >= round_ends_) {
            round_ends_ = now + round_length;
            end_round(std::exchange(round_, {}), now);
        }
    }

    void note_idle_round_trip(Duration time) { floor_.round_trip = time; }

    void note_loss(float share) { loss_ = share; }

    int steps() const { return steps_; }

    /// What the delay of a packet sent then says of those sent now. A queue that is being drained
    /// will be gone before they could make up for it.
    Duration lasting_delay(Duration uplink, Instant sent_at) const {
        return sent_at < drained_at_ ? std::min(uplink, floor_.uplink) : uplink;
    }

    /// Our own queue is filling or draining, so the delay of a moment ago is no guide.
    bool is_delay_moving(Instant now) const {
        return steps_ > 1 && (is_queued_ || now - changed_at_ < draining_time);
    }

private:
    static constexpr Duration round_length = 200ms;
    static constexpr Duration least_queue = 40ms;
    static constexpr Duration draining_time = 2s;
    static constexpr Duration floor_lifetime = 10s;
    /// Before it tries one step fewer. The wait doubles each time that this fails.
    static constexpr Duration shortest_hold = 3s;
    static constexpr Duration longest_hold = 24s;
    static constexpr float overflow_loss = 0.2F;
    static constexpr int most_steps = 6;

    struct Delays {
        Duration uplink = 24h * 365 * 100;
        Duration round_trip = 24h;

        void lower_to(const Delays& other) {
            uplink = std::min(uplink, other.uplink);
            round_trip = std::min(round_trip, other.round_trip);
        }

        /// Both must have grown: the first also does when the clocks drift, and the second when it
        /// is the way down that has a queue.
        Duration over(const Delays& other) const {
            return std::min(uplink - other.uplink, round_trip - other.round_trip);
        }
    };

    void end_round(const Delays& round, Instant now) {
        floor_.lower_to(round);
        floor_began_ = floor_began_.value_or(now);
        const bool is_high = round.over(floor_) > least_queue;
        if (!is_high) {
            plateau_ = Delays{}.uplink;
        } else if (now >= settled_at_) {
            plateau_ = std::min(plateau_, round.uplink);
        }
        // A longer path raises the delay once. A queue goes on growing, or else is full and loses
        // packets.
        const bool has_risen =
            round.uplink - std::exchange(last_uplink_, round.uplink) > least_queue / 3;
        rises_ = has_risen && now >= settled_at_ ? rises_ + 1 : 0;
        const bool is_growing =
            is_high && (round.uplink - plateau_ > least_queue || (rises_ >= 2 && steps_ == 1));
        const bool is_stuck = is_queued_ && now >= settled_at_ + 3 * round_length &&
                              round.uplink - at_change_ > -least_queue;
        if (is_stuck && !is_growing && (loss_ < overflow_loss || steps_ == most_steps)) {
            floor_ = round;
            is_queued_ = false;
            set_steps(steps_before_queue_, round, now);
        } else if ((is_growing || is_stuck) && steps_ < most_steps) {
            if (!is_queued_) {
                steps_before_queue_ = steps_;
                drained_at_ = now + 2 * round.over(floor_);
            }
            hold_ = !is_queued_ && now - changed_at_ < 2 * shortest_hold
                        ? std::min(2 * hold_, longest_hold)
                        : hold_;
            set_steps(steps_ == 1 ? 3 : steps_ + 1, round, now);
            is_queued_ = true;
        } else if (!is_queued_ && steps_ > 1 && now - changed_at_ > hold_) {
            set_steps(steps_ - 1, round, now);
        }
        is_queued_ = is_queued_ && is_high;
        if (now - *floor_began_ > floor_lifetime) {
            floor_ = round;
            floor_began_ = now;
        }
    }

    void set_steps(int steps, const Delays& round, Instant now) {
        steps_ = steps;
        changed_at_ = now;
        // Not the round trip itself, which counts any time that the game did not run.
        settled_at_ = now + floor_.round_trip + round.over(floor_);
        at_change_ = round.uplink;
        plateau_ = Delays{}.uplink;
    }

    // Each is the least: of this round, of the last few seconds, and since the delay became high.
    Delays round_;
    Delays floor_;
    Duration plateau_ = Delays{}.uplink;
    Duration at_change_{};
    Duration last_uplink_ = Delays{}.uplink;
    int rises_ = 0;  ///< Rounds in a row that were well above the one before.
    Instant round_ends_;
    std::optional<Instant> floor_began_;
    Instant changed_at_;
    Instant settled_at_;  ///< When packets sent since the last change are first acknowledged.
    Instant drained_at_ = Instant::min();
    Duration hold_ = shortest_hold;
    bool is_queued_ = false;
    float loss_ = 0;
    int steps_before_queue_ = 1;
    int steps_ = 1;
};

}  // namespace tactus::detail
