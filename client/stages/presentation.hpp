// What is on screen: which two snapshots others are drawn between, and the entities blended so.
#pragma once

#include <tactus/client/stages/pose_easing.hpp>
#include <tactus/client/stages/predictor.hpp>

namespace tactus::detail {

/// The two snapshots around a match time, of those with these steps. Past the last it extrapolates.
View view_at(const std::deque<Step>& steps, StepRate rate, Duration time);

class Presentation {
public:
    /// Both must outlive it.
    Presentation(const ReceivedWorld& received, const Predictor& predictor, Seat seat,
                 const Smoothing& smoothing);

    void fade(Duration elapsed) { easing_.advance(elapsed); }

    /// Moves the scene on. `step_fraction` is how far the input clock is past the predicted step.
    void advance(Duration render_time, Duration max_extrapolation, double step_fraction);

    /// Until the scene reaches `step`, the entity's unblended fields are shown as predicted.
    void foresee(EntityId entity, Step step) { foreseen_[entity] = step; }

    const View& view() const { return view_; }

    bool is_lagging() const { return lagging_; }
    EntityId avatar() const { return avatar_; }

    const World& drawn() const { return world_; }
    void draw_pool(const Pool& pool);
    void draw_slot(int slot);

private:
    bool blend(int slot);
    bool place(const Kind& kind, int slot);
    void overlay_foreseen(const Kind& kind, int slot);

    const ReceivedWorld& received_;
    const Predictor& predictor_;
    Seat seat_;
    World world_;
    std::vector<std::uint64_t> drawn_slots_;
    View view_;
    double step_fraction_ = 1;
    bool lagging_ = false;
    EntityId avatar_;
    std::map<EntityId, Step> foreseen_;
    PoseEasing easing_;
};

}  // namespace tactus::detail
