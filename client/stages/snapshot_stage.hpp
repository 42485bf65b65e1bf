// Playing under a model that sends states: snapshots in, the player's own entities predicted, and
// the rest drawn a little in the past.
#pragma once

#include <tactus/client/stages/player_stage.hpp>
#include <tactus/client/stages/presentation.hpp>
#include <tactus/profile/prediction_check.hpp>

namespace tactus::detail {

class SnapshotStage final : public PlayerStage, private StepOutput {
public:
    explicit SnapshotStage(const StageParts& parts);

    bool decode(Bytes body) override;
    void apply(const std::optional<Echo>& echo, Instant now) override;
    bool has_world() const override { return !received_.steps().empty(); }
    int update(Instant now, float loss) override;
    void add_reports(Frames& frames, MutableBytes room) override;

    const World& drawn() const override { return presentation_.drawn(); }
    void draw_pool(const Pool& pool) override { presentation_.draw_pool(pool); }
    void draw_slot(int slot) override { presentation_.draw_slot(slot); }
    EntityId avatar() const override { return presentation_.avatar(); }
    bool has_left_view(EntityId id) const override { return received_.has_left_view(id); }
    const View& view() const override { return presentation_.view(); }

    const World& newest() const override { return received_.latest(); }
    const ReceivedWorld* received() const override { return &received_; }
    bool corrupt(Random& random) override { return received_.corrupt(random); }

private:
    Step input_step() const override { return predictor_.step(); }
    void take_step() override { predictor_.advance(*this); }
    void jump_to(Step step) override { predictor_.jump_to(step); }

    void effect(int type, const void* event) override {
        show_effect(predictor_.step(), type, event);
    }
    void foreseen(EntityId entity) override { presentation_.foresee(entity, predictor_.step()); }
    void shot(Seat seat, const Ray& ray, const Impact& impact) override;
    void reported_shot(Seat seat, const Ray& ray, const Impact& impact) override;

    void check_prediction();

    ReceivedWorld received_;
    Predictor predictor_;
    Presentation presentation_;
    SnapshotHeader decoded_;
    bool needs_reconciling_ = false;
    DesyncReport desync_;
    int desync_repeats_ = 0;
    std::unique_ptr<PredictionCheck> check_;  ///< Null unless someone wants the mispredictions.
};

}  // namespace tactus::detail
