// The client's two clocks, both in match time. The input clock runs just far enough ahead for
// inputs to arrive before their step. The render clock runs just far enough behind for snapshots
// to arrive before they are drawn. Each direction is measured by itself, so an uneven route is no
// trouble, and no wall clock is involved.
#pragma once

#include <optional>

#include <tactus/client/stages/lean_inputs.hpp>
#include <tactus/client/stages/uplink.hpp>
#include <tactus/net/protocol/connection.hpp>
#include <tactus/net/protocol/handshake.hpp>
#include <tactus/sim/replication/snapshot/format.hpp>

namespace tactus::detail {

/// The mean and spread of noisy samples of an offset. One stray sample moves it little; three in
/// a row on the same side mean that the route has changed, and it starts again from there.
/// So do many in a row that are only a little to one side, as while a queue fills or drains.
class OffsetFilter {
public:
    /// While the offset `is_moving`, two samples to one side are enough.
    void add(Duration sample, bool is_moving = false);

    bool has_samples() const { return count_ > 0; }
    Duration mean() const { return mean_; }

    /// The mean distance from the mean.
    Duration deviation() const { return deviation_; }

    /// How far above the mean the samples will soon be, if they have been climbing. Else zero.
    Duration climb() const;

private:
    Duration mean_{};
    Duration deviation_{};
    int count_ = 0;
    int strays_ = 0;    ///< In a row; negative below the mean.
    int leanings_ = 0;  ///< The same, for those that are less far out.
    Duration last_{};
    Duration last_rise_{};  ///< From one sample to the next, smoothed.
    int rises_ = 0;         ///< In a row.
};

/// Follows a target by a few percent of the time that passes, or jumps when it is far out.
class Slewed {
public:
    void follow(Duration target, Duration elapsed, int percent, Duration jump_beyond);
    Duration value() const { return value_.value_or(Duration{}); }

private:
    std::optional<Duration> value_;
};

class ClockSync {
public:
    ClockSync(StepRate rate, const Welcome& welcome);

    /// `echo` is the timing of the packet that the snapshot's own packet acknowledged, if it did.
    void on_snapshot(const SnapshotHeader& header, const std::optional<Echo>& echo, Instant now);

    /// How long the server had been waiting for our next packet when it sent the newest snapshot.
    void note_uplink_wait(Duration wait, Instant now) { stalls_.note_wait(wait, now); }

    /// The first snapshots may wait in a queue behind the map, so their round trips are no floor.
    void note_idle_round_trip(Duration time) { stride_.note_idle_round_trip(time); }

    /// Before `on_snapshot`: that snapshot's SnapshotHeader::tick_phase.
    void note_tick_phase(std::optional<Duration> phase) { tick_phase_ = phase; }

    void update(Instant now, float loss);

    /// Set while inputs may be lean: the server allows it, and the way up has neither loss nor
    /// jitter that one packet a tick would make worse.
    std::optional<TickTimes> lean_ticks() const { return is_clean_ ? ticks_ : std::nullopt; }

    /// A game runs a step at its first update after the step is due. The lead grows by that wait.
    void note_update_wait(Duration wait);

    /// False until the server has said when one of our packets arrived.
    bool knows_uplink() const { return uplink_.has_samples(); }

    Duration input_time(Instant now) const { return now.time_since_epoch() + lead_.value(); }
    Instant when_input_time_is(Duration time) const { return Instant{time - lead_.value()}; }

    /// How much of the coming time the input clock will lose, as things stand.
    Duration slowing_within(Duration time) const;

    /// When a packet sent now should arrive.
    Duration arrival_time(Instant now) const { return now.time_since_epoch() + uplink_.mean(); }

    Duration render_time(Instant now) const {
        return now.time_since_epoch() + lag_.value() - delay_.value();
    }

    /// The server is sending fewer snapshots than it ticks, or may be.
    void note_throttled(Instant now) { throttled_at_ = now; }

    Duration interval() const { return interval_; }
    bool has_recurring_stalls(Instant now) const { return stalls_.recurring(now) > Duration{}; }
    int steps_in_a_packet() const { return stride_.steps(); }
    Duration margin() const { return margin_; }
    Duration delay() const { return delay_.value(); }

private:
    StepRate rate_;
    Duration max_margin_;
    Duration max_extra_delay_;
    Duration interval_{};
    Duration margin_{};
    Duration update_wait_{};
    std::optional<Instant> first_update_;
    Instant last_update_;
    std::optional<Duration> tick_phase_;
    std::optional<TickTimes> ticks_;
    bool is_clean_ = false;
    std::optional<Instant> throttled_at_;

    // Each is match time less local time: at the server when a packet gets there, and of a
    // snapshot's step when it gets here. Only the newest of a burst is a fair sample.
    OffsetFilter uplink_;
    OffsetFilter downlink_;
    std::optional<Duration> uplink_sample_;
    std::optional<Duration> downlink_sample_;

    StallHistory stalls_;
    InputStride stride_;
    Slewed stall_margin_;
    Slewed lead_;
    Slewed lag_;
    Slewed delay_;
};

}  // namespace tactus::detail
