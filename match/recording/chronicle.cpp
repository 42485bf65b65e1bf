#include <tactus/match/recording/chronicle.hpp>
#include <tactus/sim/world/saved_world.hpp>

namespace tactus::detail {

Chronicle::Chronicle(const MatchPlan& plan, const Simulation& simulation) : map_(*plan.hosted.map) {
    if (plan.keeps_reel || map_.game().fate != nullptr) {
        saved_world_.resize(saved_world_room(map_));
    }
    if (plan.keeps_reel) {
        reel_ =
            std::make_unique<Reel>(simulation, plan.hosted.settings.steps_in_reach(map_.rate()));
    }
}

void Chronicle::open(PlayCounters& counters, const Simulation& simulation, const Roster& roster) {
    counters_ = &counters;
    if (is_kept()) {
        add_link(simulation, roster);
    }
}

void Chronicle::close(const Simulation& simulation, const Roster& roster) {
    if (is_kept() && simulation.world().step() != linked_at_) {
        add_link(simulation, roster);
    }
}

void Chronicle::add_link(const Simulation& simulation, const Roster& roster) {
    ByteWriter world(saved_world_);
    save_world(simulation.world(), world);
    if (reel_ && !reel_->add_checkpoint(chain_, world.written(), simulation, roster)) {
        counters_->reels_broken.add();
    }
    chain_.add_link(world.written());
    linked_at_ = simulation.world().step();
}

void Chronicle::before_step(Frame& frame) const {
    if (map_.game().fate != nullptr && Chain::is_due(frame.step() - 1, map_.rate())) {
        frame.set_fate(chain_.fate());
    }
}

void Chronicle::add_landmark(Step step, int type, const void* event) {
    if (!is_kept()) {
        return;
    }
    Landmark::Buffer buffer;
    ByteWriter entry(buffer);
    Landmark::write(step, map_.game(), type, event, entry);
    chain_.add_landmark(entry.written());
    if (reel_) {
        reel_->add_landmark(entry.written());
    }
}

void Chronicle::after_step(const Frame& frame, const Simulation& simulation, const Roster& roster) {
    if (reel_ && !reel_->add_frame(frame, simulation.world())) {
        counters_->reels_broken.add();
    }
    if (is_kept() && Chain::is_due(frame.step(), map_.rate())) {
        add_link(simulation, roster);
    }
}

}  // namespace tactus::detail
