// The simulator's count of leaked entities, against servers that hide less than the rules do.
#include <tactus/app/simulator/auditor.hpp>

#include "support/bundled_maps.hpp"
#include "support/trial_match.hpp"

namespace trial {
namespace {

double leaks_in(const HostedMap& served, const HostedMap& rules) {
    Rig rig(served, 1);
    Auditor auditor(rig, rules);
    for (int index = 0; index < 4; ++index) {
        const std::string name = std::to_string(index);
        auditor.join({std::string_view(name), static_cast<Team>(1 + index % 2)}, {});
    }
    rig.run_for(4s);
    auditor.stop_counting();
    return auditor.report().number("entities_leaked");
}

TEST(LeakAudit, FindsAServerThatIgnoresTheRadiusTeamsOrFog) {
    const HostedMap near = trial_map("[interest]\nradius_m = 5");
    const HostedMap alone = trial_map("[interest]\nradius_m = 5\nteammates = false");
    EXPECT_EQ(leaks_in(near, near), 0);
    EXPECT_EQ(leaks_in(alone, alone), 0);
    EXPECT_EQ(leaks_in(trial_map(), near), 8);
    EXPECT_EQ(leaks_in(near, alone), 4);

    const HostedMap foggy = bundled_map("arena-fog");
    EXPECT_EQ(leaks_in(foggy, foggy), 0);
    EXPECT_GT(leaks_in({foggy.map, foggy.settings}, foggy), 0);
}

TEST(LeakAudit, AppliesTheGamesFilterAndGivesHysteresisOnlyToWhatWasInRange) {
    const HostedMap rules = trial_map("[interest]\nradius_m = 20\nhysteresis_m = 5");
    World world(*rules.map);
    const Pool& crates = rules.map->pools().back();
    world.seat({0}).avatar = world.id_of(world.spawn(rules.map->pools().front(), {0}).value());
    const int slot = world.spawn(crates, {}).value();
    LeakAudit audit(rules);
    const auto leaks_at = [&](int east_m) {
        Entity<Crate> {
            world.stored(slot), slot
        } -> position.x = east_m;
        world.header().step = world.step() + 1;
        audit.record(world, 1);
        audit.check_whole_world(world, world, {0});
        return audit.leaked();
    };
    EXPECT_EQ(leaks_at(19), 0);
    EXPECT_EQ(leaks_at(24), 0);
    EXPECT_EQ(leaks_at(26), 1);
    EXPECT_EQ(leaks_at(19), 1);
    ++world.header_of(slot).generation;
    EXPECT_EQ(leaks_at(24), 2);
    ++world.header_of(slot).generation;
    world.seat({0}).team = 9;
    EXPECT_EQ(leaks_at(1), 3);
}

TEST(Hysteresis, AnEntityDoesNotInheritItFromTheLastInItsSlot) {
    TrialMatch match("[interest]\nradius_m = 20\nhysteresis_m = 5");
    const Person& viewer = match.join(20ms);
    viewer.order(Verb::drop);
    match.rig.run_for(500ms);
    const int slot = viewer.scene().only<Crate>().id().slot;
    auto& world = const_cast<World&>(match.rig.match().world());
    ++world.header_of(slot).generation;
    Entity<Crate> {
        world.stored(slot), slot
    } -> position.x = 23;
    match.rig.run_for(500ms);
    EXPECT_EQ(count(viewer.scene().all<Crate>()), 0);
}

}  // namespace
}  // namespace trial
