// A match's provable past: its chain, and the reel that records it. A match that is not recorded,
// of a game that draws no fate from the chain, pays for neither.
#pragma once

#include <tactus/match/recording/reel.hpp>
#include <tactus/match/services.hpp>
#include <tactus/match/settings.hpp>

namespace tactus::detail {

class Chronicle {
public:
    Chronicle(const MatchPlan& plan, const Simulation& simulation);

    const Chain& chain() const { return chain_; }

    /// Before `open`, for a match that goes on from another's link.
    void continue_chain(const Chain& chain) { chain_ = chain; }

    // Each makes a link: when the match starts here, and when it ends.
    void open(PlayCounters& counters, const Simulation& simulation, const Roster& roster);
    void close(const Simulation& simulation, const Roster& roster);

    void before_step(Frame& frame) const;
    void add_landmark(Step step, int type, const void* event);
    void after_step(const Frame& frame, const Simulation& simulation, const Roster& roster);

    void note_view(Seat seat) {
        if (reel_) {
            reel_->note_view(seat);
        }
    }

    std::size_t reel_room() const { return reel_ ? reel_->capacity() : 0; }
    std::size_t take_reel(const World& world, MutableBytes room) {
        return reel_ ? reel_->take(world, room) : 0;
    }

private:
    bool is_kept() const { return !saved_world_.empty(); }
    void add_link(const Simulation& simulation, const Roster& roster);

    const Map& map_;
    PlayCounters* counters_ = nullptr;
    Chain chain_;
    Step linked_at_;
    std::vector<std::uint8_t> saved_world_;
    std::unique_ptr<Reel> reel_;
};

}  // namespace tactus::detail
