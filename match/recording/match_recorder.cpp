#include <tactus/match/recording/match_recorder.hpp>
#include <tactus/sim/world/saved_world.hpp>

namespace tactus::detail {

MatchRecorder::MatchRecorder(const MatchPlan& plan, const Simulation& simulation)
    : map_(*plan.hosted.map) {
    if (plan.is_recorded || map_.game().fate != nullptr) {
        saved_world_.resize(saved_world_room(map_));
    }
    if (plan.is_recorded) {
        buffer_ = std::make_unique<RecordingBuffer>(
            simulation, plan.hosted.settings.steps_in_reach(map_.rate()));
    }
}

void MatchRecorder::open(PlayCounters& counters, const Simulation& simulation,
                         const Roster& roster) {
    counters_ = &counters;
    if (is_kept()) {
        add_link(simulation, roster);
    }
}

void MatchRecorder::close(const Simulation& simulation, const Roster& roster) {
    if (is_kept() && simulation.world().step() != linked_at_) {
        add_link(simulation, roster);
    }
}

void MatchRecorder::add_link(const Simulation& simulation, const Roster& roster) {
    ByteWriter world(saved_world_);
    save_world(simulation.world(), world);
    if (buffer_ && !buffer_->add_checkpoint(chain_, world.written(), simulation, roster)) {
        counters_->recordings_broken.add();
    }
    chain_.add_link(world.written());
    linked_at_ = simulation.world().step();
}

void MatchRecorder::before_step(StepInput& step_input) const {
    if (map_.game().fate != nullptr && Chain::is_due(step_input.step() - 1, map_.rate())) {
        step_input.set_fate(chain_.fate());
    }
}

void MatchRecorder::add_landmark(Step step, int type, const void* event) {
    if (!is_kept()) {
        return;
    }
    Landmark::Buffer buffer;
    ByteWriter entry(buffer);
    Landmark::write(step, map_.game(), type, event, entry);
    chain_.add_landmark(entry.written());
    if (buffer_) {
        buffer_->add_landmark(entry.written());
    }
}

void MatchRecorder::after_step(const StepInput& step_input, const Simulation& simulation,
                               const Roster& roster) {
    if (buffer_ && !buffer_->add_step(step_input, simulation.world())) {
        counters_->recordings_broken.add();
    }
    if (is_kept() && Chain::is_due(step_input.step(), map_.rate())) {
        add_link(simulation, roster);
    }
}

}  // namespace tactus::detail
