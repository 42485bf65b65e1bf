// Playing under lockstep or rollback: the server sends step inputs, and the client runs the whole
// game.
#pragma once

#include <tactus/client/stages/feed_reader.hpp>
#include <tactus/client/stages/player_stage.hpp>
#include <tactus/client/stages/timeline.hpp>
#include <tactus/sim/replication/sync_model.hpp>

namespace tactus::detail {

class LockstepStage final : public PlayerStage, private StepOutput {
public:
    explicit LockstepStage(const StageParts& parts);

    bool decode(Bytes body) override { return feed_.decode(body); }
    void apply(const std::optional<Echo>& echo, Instant now) override;
    bool has_world() const override { return timeline_.has_state(); }
    bool is_broken() const override { return timeline_.is_broken(); }
    int update(Instant now, float loss) override;
    void add_reports(Frames& frames, MutableBytes /*room*/) override {
        frames.checksum = timeline_.take_checksum();
    }

    const World& drawn() const override { return drawn_; }
    EntityId avatar() const override { return drawn_.seat(seat_).avatar; }
    const View& view() const override { return view_; }

    const World& newest() const override { return timeline_.confirmed(); }
    bool corrupt(Random& random) override { return timeline_.corrupt(random); }

private:
    Step input_step() const override { return input_step_; }
    void take_step() override { ++input_step_; }
    void jump_to(Step step) override { input_step_ = step; }

    void effect(int type, const void* event) override {
        show_effect(timeline_.shown().step(), type, event);
    }

    Duration time_to_show(Instant now) const;
    void draw(Duration time);

    SyncSettings sync_;
    FeedReader feed_;
    Timeline timeline_;
    Step input_step_;
    World drawn_;
    View view_;
};

}  // namespace tactus::detail
