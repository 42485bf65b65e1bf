#include <tactus/client/stages/lockstep_stage.hpp>

namespace tactus::detail {
namespace {

/// A picture that waits for this long is noticed.
constexpr Duration noticeable_wait = 100ms;

SyncSettings sync_of(const Welcome& welcome) {
    const auto model = static_cast<SyncModel>(welcome.sync_model);
    return {
        model, std::min<int>(welcome.input_delay, max_sync_steps),
        model == SyncModel::rollback ? std::min<int>(welcome.rollback_window, max_sync_steps) : 0};
}

}  // namespace

LockstepStage::LockstepStage(const StageParts& parts)
    : PlayerStage(parts),
      sync_(sync_of(parts.welcome)),
      feed_(parts.welcome.step),
      timeline_({*map_, feed_.items(), inputs_, seat_, sync_.rollback_steps, options_, stats_,
                 profiler_}),
      drawn_(*map_) {}

void LockstepStage::apply(const std::optional<Echo>& echo, Instant now) {
    heard_step_ = feed_.header().step;
    input_step_ = has_scene_ ? input_step_ : heard_step_;
    clocks_.on_snapshot(feed_.header(), echo, now);
    feed_.apply();
    timeline_.take_state();
}

Duration LockstepStage::time_to_show(Instant now) const {
    // Lockstep cannot guess, so on a slow connection the delay grows to the time that step inputs
    // take to arrive.
    const Duration arrived = clocks_.render_time(now);
    if (!clocks_.knows_uplink()) {
        return arrived;
    }
    const Duration delayed = clocks_.input_time(now) - map_->rate().length(sync_.input_delay_steps);
    return sync_.model == SyncModel::lockstep ? std::min(delayed, arrived) : delayed;
}

int LockstepStage::update(Instant now, float loss) {
    clocks_.update(now, loss);
    timeline_.smoother().fade(take_elapsed(now));
    const int fresh = run_due_steps(now);
    const Duration time = std::max(time_to_show(now), Duration{});
    timeline_.run_to(map_->rate().step_at(time), *this);
    draw(time);
    release_events(drawn_.step());
    note_clocks();
    stats_.render_delay = sync_.model == SyncModel::lockstep ? clocks_.delay() : Duration{};
    stats_.lagging = time - map_->rate().time_of(drawn_.step()) > noticeable_wait;
    return fresh;
}

void LockstepStage::draw(Duration time) {
    const StepRate rate = map_->rate();
    drawn_.mirror(timeline_.shown());
    const double past_step = to_seconds(time - rate.time_of(drawn_.step())) * rate.per_second;
    const double fraction = past_step < 0 ? 1 : std::min(past_step, 1.0);
    drawn_.each_slot(drawn_.alive(), [&](int slot) {
        timeline_.smoother().apply(slot, fraction, drawn_.stored(slot));
    });
    view_ = {drawn_.step() - 1, drawn_.step(),
             static_cast<std::uint16_t>(fraction * fraction_parts)};
    has_scene_ = true;
}

}  // namespace tactus::detail
