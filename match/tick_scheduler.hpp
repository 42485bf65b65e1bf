// Decides when a match ticks: it joins the match's clock to its governor, and can stop both.
#pragma once

#include <tactus/match/governor.hpp>
#include <tactus/match/match_clock.hpp>
#include <tactus/match/match_context.hpp>

namespace tactus::detail {

class TickScheduler {
public:
    explicit TickScheduler(const MatchContext& context);

    /// A restored match's players are waiting, so its first tick already has steps to run.
    void start(Instant first_tick, bool is_restored);
    void retune() { clock_.set_max_catch_up(context_.settings().tick.max_catch_up); }

    Instant next_tick() const { return is_frozen_ ? Instant::max() : clock_.next_tick(); }

    /// Takes the tick that is due, and gives the last step that it should run.
    Step begin_tick(Instant now);

    /// Gives up the steps after the world's, up to `due`: game time waits instead.
    void skip_steps_to(Step due);

    /// Lets the governor choose the interval again.
    void govern(int players, int active_players, Instant now);

    /// How long a whole tick took.
    void note_cost(Duration cost) { cost_ += (cost - cost_) / 16; }

    /// A frozen match does not tick. To its players a thaw is the end of a stall.
    void freeze() { set_frozen(true); }
    void thaw() { set_frozen(false); }
    bool is_frozen() const { return is_frozen_; }

    /// The first step whose time has not yet come.
    Step next_step(Instant now) const;

    /// What this tick's snapshots say of the match's time.
    SnapshotHeader snapshot_header(Instant now) const;

    Duration interval() const { return governor_.interval(); }
    const Governor& governor() const { return governor_; }
    const MatchClock& clock() const { return clock_; }

private:
    void set_frozen(bool is_frozen);
    bool takes_lean_inputs() const;

    const MatchContext& context_;
    MatchClock clock_;
    Governor governor_;
    Duration cost_{};  ///< Of a tick, smoothed.
    bool is_frozen_ = false;
};

}  // namespace tactus::detail
