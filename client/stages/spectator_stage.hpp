// Watching: a feed of snapshots of the whole world, of which the last ten seconds can be drawn.
#pragma once

#include <tactus/client/spectator.hpp>
#include <tactus/client/stages/feed_reader.hpp>
#include <tactus/client/stages/stage.hpp>

namespace tactus::detail {

class SpectatorStage final : public Stage, private Spectator {
public:
    explicit SpectatorStage(const StageParts& parts);

    bool decode(Bytes body) override { return feed_.decode(body); }
    void apply(const std::optional<Echo>& echo, Instant now) override;
    bool has_world() const override { return !received_.steps().empty(); }
    bool is_broken() const override { return is_broken_; }
    void take_over_from(Stage& earlier) override { chosen_ = earlier.seat(); }
    int update(Instant now, float loss) override;

    const World& drawn() const override { return drawn_; }
    Seat seat() const override { return watched_; }
    EntityId avatar() const override { return avatar_; }
    const View& view() const override { return view_; }
    Spectator* spectator() override { return this; }

    const World& newest() const override { return received_.latest(); }
    const ReceivedWorld* received() const override { return &received_; }

private:
    void watch(Seat seat) override { chosen_ = seat; }
    void seek(Duration behind) override;
    void set_speed(double speed) override { speed_ = speed >= 0 ? std::min(speed, 16.0) : 0; }
    Duration behind() const override { return behind_; }
    Duration kept() const override;

    bool take_tick(Bytes item);
    void draw();
    void find_watched();

    FeedReader feed_;
    ReceivedWorld received_;
    bool is_broken_ = false;
    std::optional<Step> clocked_step_;

    Duration live_{};  ///< The match time of the live picture.
    Duration behind_{};
    double speed_ = 1;
    bool is_still_ = false;  ///< Paused, and the moment that is paused at has been drawn.
    Seat chosen_;

    World drawn_;
    View view_;
    Seat watched_;
    EntityId avatar_;
};

}  // namespace tactus::detail
