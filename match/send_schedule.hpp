// On which ticks a client is sent a snapshot. A link that is slower than the game needs gets
// smaller snapshots first, and fewer only once they would be mostly headers.
#pragma once

#include <tactus/net/protocol/congestion.hpp>
#include <tactus/sim/replication/snapshot/format.hpp>

namespace tactus::detail {

/// However slow the link, snapshots are not planned further apart, unless the ticks are.
inline constexpr Duration longest_snapshot_gap = 250ms;

class SendSchedule {
public:
    /// Once a tick. `pace` is in bytes a second, or zero.
    void begin_tick(float pace, Duration interval) {
        ++waited_;
        pause_lasts_ = std::max(pause_lasts_ - 1, 0);
        pause_ticks_ = pause_lasts_ > 0 ? pause_ticks_ : 0;
        if (pace > 0 || stride_ > 1 || extra_delay_ > Duration{}) [[unlikely]] {
            choose_stride(pace, interval);
        }
    }

    bool is_due() const { return waited_ >= stride_; }

    /// `bytes` is with network headers. `was_over` is whether that was more than the allowance.
    void note_sent(Duration interval, int bytes, bool was_over) {
        if (waited_ > stride_) [[unlikely]] {
            pause_ticks_ = std::max(pause_ticks_, waited_);
            pause_lasts_ = static_cast<int>(pause_memory / interval) + 1;
        }
        waited_ = 0;
        least_bytes_ +=
            ((was_over ? std::max(bytes, useful_bytes) : useful_bytes) - least_bytes_) / 8;
    }

    /// Ticks from one snapshot to the next.
    int stride() const { return stride_; }

    /// For how many ticks a full link has kept snapshots back, now or a moment ago.
    int pause_ticks() const { return std::max(pause_ticks_, waited_ > stride_ ? waited_ : 0); }

    /// How much the client's render delay may still have grown for that.
    Duration extra_delay() const { return extra_delay_; }

private:
    /// Headers, the player's own entity, and a few others.
    static constexpr int useful_bytes = 128;

    /// Long enough for the inputs that a client made during a pause to arrive.
    static constexpr Duration pause_memory = 1s;

    void choose_stride(float pace, Duration interval) {
        const double each_tick = pace * to_seconds(interval);
        const int most = static_cast<int>(
            std::clamp<std::int64_t>(longest_snapshot_gap / interval, 1, baseline_ticks / 2));
        stride_ = pace == 0 ? 1 : std::min(stride_, most);
        while (stride_ < most && pace > 0 && stride_ * each_tick < 0.9 * least_bytes_) {
            ++stride_;
        }
        while (stride_ > 1 && (stride_ - 1) * each_tick > 1.1 * least_bytes_) {
            --stride_;
        }
        extra_delay_ = std::max(extra_delay_ - interval * render_delay_slew_percent / 200,
                                2 * (stride_ - 1) * interval);
    }

    int stride_ = 1;
    int waited_ = 0;
    int pause_ticks_ = 0;
    int pause_lasts_ = 0;             ///< In ticks.
    int least_bytes_ = useful_bytes;  ///< What a snapshot takes even when room is short.
    Duration extra_delay_{};
};

}  // namespace tactus::detail
