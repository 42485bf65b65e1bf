// Why a shot hit or missed, as a replay finds it.
#include <pugixml.hpp>

#include <tactus/app/replay/explanation.hpp>
#include <tactus/replay/replayer.hpp>
#include <tactus/replay/shot.hpp>

#include "control/failure.hpp"
#include "support/recorded.hpp"
#include "support/trial_match.hpp"

namespace trial {
namespace {

/// Ann stands at the origin, and Bob 10 m to the east.
class Range : private StepOutput {
public:
    explicit Range(const std::string& config = "", Duration round_trip = 160ms)
        : played(trial_map(config)),
          ann(played.rig.start_client(played.rig.ticket_for({"<ann> & co"}).to_text(),
                                      {.round_trip = round_trip})),
          bob(played.rig.join({})) {
        ann.control = bob.control = [](Client&) {};
        played.play(3);
    }

    /// Bob runs north, and Ann aims at where she sees him.
    void lead_on() {
        const Input running{.north = 1};
        bob.client().set_input(&running);
        played.play(2);
    }

    Angle bob_on_screen() {
        const Vec3 seen = Scene<Trial>(ann.client()).find<Runner>(bob.client().avatar())->position;
        return atan2(seen.x, seen.z);
    }

    Shot fire(Angle aim) {
        const Input input{.aim = aim, .shoot = true};
        ann.client().set_input(&input);
        const Recording recording("range", played.play(2).finish());
        replayer_.emplace(recording, game_type<Trial>()).observe(this);
        while (replayer_->advance()) {
        }
        EXPECT_FALSE(replayer_->mismatch());
        return shot_.value();
    }

    RecordedRig played;
    Rig::Player& ann;
    Rig::Player& bob;

private:
    void shot(Seat seat, const Ray& ray, const Impact& impact) override {
        shot_ = Shot::examine(*replayer_, seat, ray, impact);
    }

    std::optional<Replayer> replayer_;
    std::optional<Shot> shot_;
};

TEST(Forensics, AHitOnARunnerShowsTheRewindThatMadeItOne) {
    Range range;
    range.lead_on();
    const Shot shot = range.fire(range.bob_on_screen());
    ASSERT_EQ(shot.verdict, Shot::Verdict::hit);
    EXPECT_GT(shot.rewind(), 200ms);
    EXPECT_FALSE(Approach::of(shot.ray, shot.target_body()->present)->hits);
}

TEST(Forensics, AMissSaysByHowMuch) {
    const Shot shot = Range().fire(Angle::degrees(80));
    ASSERT_EQ(shot.verdict, Shot::Verdict::missed);
    EXPECT_NEAR(length(shot.approach.offset), 10 * std::sin(M_PI / 18) - 0.5, 0.03);
}

TEST(Forensics, AWallIsBlamed) {
    Range range("[level]\nsolids = [{min = [6, -2, -2], max = [7, 2, 2]}]");
    const Shot shot = range.fire(east);
    EXPECT_EQ(shot.verdict, Shot::Verdict::blocked);
    EXPECT_NEAR(shot.clear_distance, 6, 0.01);
}

TEST(Forensics, AViewOlderThanTheMapAllowsIsBlamed) {
    for (const auto& [beyond, verdict] :
         {std::pair{"clamp", Shot::Verdict::clamped}, {"reject", Shot::Verdict::rejected}}) {
        Range range(std::string("[rewind]\nbeyond = '") + beyond + "'", 700ms);
        range.played.play(3);
        range.lead_on();
        EXPECT_EQ(range.fire(range.bob_on_screen()).verdict, verdict) << beyond;
    }
}

TEST(Forensics, ThePictureIsXmlInWhichANameStaysText) {
    Range range;
    const std::string svg = draw(range.fire(east), 1, range.played.rig.match().map().level());
    pugi::xml_document picture;
    ASSERT_TRUE(picture.load_string(svg.c_str()));
    EXPECT_FALSE(picture.select_nodes("//text[contains(., '<ann> & co')]").empty());
}

}  // namespace
}  // namespace trial
