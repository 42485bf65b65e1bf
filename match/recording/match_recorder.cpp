#include <tactus/match/recording/match_recorder.hpp>
#include <tactus/sim/world/saved_world.hpp>

namespace tactus::detail {

MatchRecorder::MatchRecorder(const MatchContext& context, const Roster& roster)
    : context_(context), roster_(roster) {
    const Map& map = context.map();
    if (context.plan.is_recorded || map.game().fate != nullptr) {
        saved_world_.resize(saved_world_room(map));
    }
    if (context.plan.is_recorded) {
        buffer_ = std::make_unique<RecordingBuffer>(context.simulation,
                                                    context.settings().steps_in_reach(map.rate()),
                                                    context.plan.emptied_every);
    }
}

void MatchRecorder::open() {
    if (keeps_chain()) {
        add_link();
    }
}

void MatchRecorder::close() {
    if (keeps_chain() && context_.world().step() != linked_at_) {
        add_link();
    }
}

void MatchRecorder::add_link() {
    ByteWriter world(saved_world_);
    save_world(context_.world(), world);
    if (buffer_ &&
        !buffer_->add_checkpoint(chain_, world.written(), context_.simulation, roster_)) {
        context_.counters().recordings_broken.add();
    }
    chain_.add_link(world.written());
    linked_at_ = context_.world().step();
}

void MatchRecorder::before_step(StepInput& step_input) const {
    const Map& map = context_.map();
    if (map.game().fate != nullptr && Chain::is_due(step_input.step() - 1, map.rate())) {
        step_input.set_fate(chain_.fate());
    }
}

void MatchRecorder::add_landmark(int type, const void* event) {
    if (!keeps_chain()) {
        return;
    }
    Landmark::Buffer bytes;
    ByteWriter entry(bytes);
    Landmark::write(context_.world().step(), context_.map().game(), type, event, entry);
    chain_.add_landmark(entry.written());
    if (buffer_) {
        buffer_->add_landmark(entry.written());
    }
}

void MatchRecorder::after_step(const StepInput& step_input) {
    if (buffer_ && !buffer_->add_step(step_input, context_.world())) {
        context_.counters().recordings_broken.add();
    }
    if (keeps_chain() && Chain::is_due(step_input.step(), context_.map().rate())) {
        add_link();
    }
}

}  // namespace tactus::detail
