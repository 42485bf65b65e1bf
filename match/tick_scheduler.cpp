#include <tactus/match/tick_scheduler.hpp>

namespace tactus::detail {

TickScheduler::TickScheduler(const MatchContext& context)
    : context_(context),
      clock_(context.map().rate(), context.settings().tick.max_catch_up),
      governor_(context.settings().tick) {}

void TickScheduler::start(Instant first_tick, bool is_restored) {
    clock_.start(context_.world().step(), first_tick);
    if (is_restored) {
        clock_.skip_ahead(interval());
    }
}

Step TickScheduler::begin_tick(Instant now) {
    const MatchClock::Tick tick = clock_.take_tick(now, interval());
    if (tick.skipped > Duration{}) {
        context_.counters().steps_skipped.add(context_.map().rate().step_at(tick.skipped).number);
        context_.services->notices.post(
            {.kind = Notice::Kind::stalled, .match = context_.plan.id, .skipped = tick.skipped});
    }
    // A lean client has sent nothing for the steps after the tick's own time, so a late tick leaves
    // them to the next.
    return takes_lean_inputs() ? context_.map().rate().step_at(
                                     std::max(clock_.time_of_next_tick() - interval(), Duration{}))
                               : tick.due;
}

bool TickScheduler::takes_lean_inputs() const {
    // A tick may quicken at any moment, and then inputs that had waited for it would be late. It
    // slows only after that has been announced.
    const MatchSettings& settings = context_.settings();
    return settings.connection.has_lean_inputs && !is_input_only(settings.sync.model) &&
           interval() == settings.tick.min && governor_.announced() == interval() &&
           interval() % 1ms == 0ms && interval() > context_.map().rate().length() + 1ms;
}

void TickScheduler::skip_steps_to(Step due) {
    const std::int64_t steps = due - context_.world().step();
    context_.counters().steps_skipped.add(steps);
    clock_.skip_ahead(-context_.map().rate().length(steps));
}

void TickScheduler::govern(int players, int active_players, Instant now) {
    const World& world = context_.world();
    const Governor::Signals signals{.players = players,
                                    .active_players = active_players,
                                    .in_combat = world.step() < world.header().combat_until,
                                    .cost = cost_,
                                    .pressure = context_.services->pressure};
    const Duration before = interval();
    governor_.update(context_.settings().tick, signals, now);
    clock_.change_interval(before, interval(), now);
}

void TickScheduler::set_frozen(bool is_frozen) {
    is_frozen_ = is_frozen;
    context_.services->has_rescheduled = true;
}

Step TickScheduler::next_step(Instant now) const {
    return context_.map().rate().step_at(std::max(clock_.time_at(now), Duration{})) + 1;
}

SnapshotHeader TickScheduler::snapshot_header(Instant now) const {
    const Step step = context_.world().step();
    // Ticks that run no step send nothing, so snapshots are never closer than a step.
    const Duration one_step =
        std::chrono::ceil<std::chrono::milliseconds>(context_.map().rate().length());
    SnapshotHeader header{.step = step,
                          .phase = now - clock_.instant_of(step),
                          .interval = std::max(governor_.announced(), one_step)};
    if (takes_lean_inputs()) {
        header.tick_phase = (clock_.next_tick() - clock_.instant_of(step)) % interval();
    }
    return header;
}

}  // namespace tactus::detail
