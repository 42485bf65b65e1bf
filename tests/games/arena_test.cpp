// arena's rules, step by step, with no network.
#include <gtest/gtest.h>

#include <tactus/control/maps/map_config.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/games/arena/arena.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::arena {

using namespace detail;

namespace {

HostedMap arena_map(const std::string& rules, const std::string& markers,
                    const std::string& solids) {
    const std::array games{&game_type<Arena>()};
    const std::string text = "game = 'arena'\n[rules]\n" + rules + "\n[level]\nmarkers = [" +
                             markers + "]\nsolids = [{min = [-20, -1, -20], max = [20, 0, 40]}, " +
                             solids + "]";
    return read_map_config(ConfigTable::parse(text, "test.toml"), games);
}

/// Two players who spawn on the same spot.
class Range final : public StepOutput {
public:
    explicit Range(const std::string& rules = "", const std::string& markers = "",
                   const std::string& solids = "")
        : hosted_(arena_map(rules, "{type = 'spawn', at = [0, 0, 0]}, " + markers, solids)),
          simulation_(*hosted_.map, {}),
          step_input_(*hosted_.map) {
        step_input_.begin({1});
        step_input_.add({SeatChange::Kind::join, {0}, {"shooter"}});
        step_input_.add({SeatChange::Kind::join, {1}, {"target"}});
        simulation_.advance(step_input_, *this);
    }

    void run(int steps, Input first = {}, Input second = {}) {
        for (; steps > 0; --steps) {
            step_input_.begin(world().step() + 1);
            store(step_input_.input({0}), first);
            store(step_input_.input({1}), second);
            step_input_.view({0}) = step_input_.view({1}) = View::of(world().step());
            simulation_.advance(step_input_, *this);
            first.fire = first.jump = second.fire = second.jump = false;
        }
    }

    /// The target walks about ten metres along +z.
    void separate() {
        run(86, {}, {.forward = 1});
        run(20);
    }

    void shoot_at(Fixed target_height) {
        const Vec3 offset = player(1).position + Vec3{0, target_height, 0} - player(0).eye();
        run(20, {.pitch = atan2(offset.y, offset.z), .fire = true});
    }

    const World& world() const { return simulation_.world(); }
    WorldReader<Arena> reader() const { return WorldReader<Arena>(world()); }
    const Player& player(int seat) const {
        return *reader().find<Player>(world().seat(seat_at(seat)).avatar);
    }
    const Score& shooters_score() const { return **reader().all<Score>(); }

    void event(int type, const void*, const To&) override {
        ++events[game_type<Arena>().events[type].layout().name];
    }

    std::map<std::string, int> events;

private:
    HostedMap hosted_;
    Simulation simulation_;
    StepInput step_input_;
};

TEST(Arena, APlayerAcceleratesToRunSpeedAndNoFasterOnADiagonal) {
    Range range;
    range.run(2, {.forward = 1, .right = 1});
    EXPECT_NEAR(length(range.player(0).velocity).to_double(), 2, 0.01);
    range.run(30, {.forward = 1, .right = 1});
    EXPECT_NEAR(length(range.player(0).velocity).to_double(), 7, 0.01);
}

TEST(Arena, AJumpReachesAPlatformThatStopsARun) {
    Range range("", "", "{min = [-5, 0, 3], max = [5, 1, 30]}");
    range.run(60, {.forward = 1});
    EXPECT_EQ(range.player(0).position, (Vec3{0, 0, 3 - half_width}));
    range.run(60, {.forward = 1, .jump = true});
    EXPECT_EQ(range.player(0).position.y, 1);
    EXPECT_TRUE(range.player(0).grounded);
}

TEST(Arena, ThreeBodyShotsKillAndTheVictimRespawns) {
    Range range;
    range.separate();
    range.shoot_at(1);
    EXPECT_EQ(range.player(1).health, 66);
    range.shoot_at(1);
    range.shoot_at(1);
    EXPECT_FALSE(range.player(1).alive);
    EXPECT_EQ(range.shooters_score().kills, 1);
    EXPECT_EQ(range.player(0).ammo, 57);
    range.run(120);
    EXPECT_EQ(range.player(1).health, 100);
    EXPECT_EQ(range.events, (std::map<std::string, int>{{"hit", 3}, {"death", 1}, {"respawn", 3}}));
}

TEST(Arena, OneShotToTheHeadKillsAndOneOverItMisses) {
    Range range;
    range.separate();
    range.shoot_at(1.9);
    EXPECT_EQ(range.player(1).health, 100);
    range.shoot_at(eye_height);
    EXPECT_FALSE(range.player(1).alive);
}

TEST(Arena, AWallBlocksAShot) {
    Range range("", "",
                "{min = [-5, 1.9, 4], max = [5, 9, 5]}, {min = [-5, 0, 7], max = [5, 1.2, 7.1]}");
    range.run(70, {}, {.forward = 1});
    range.run(45, {}, {.forward = 1, .jump = true});
    range.run(30);
    ASSERT_GT(range.player(1).position.z, 8);
    range.shoot_at(0.5);
    EXPECT_EQ(range.player(1).health, 100);
    range.shoot_at(1.4);
    EXPECT_EQ(range.player(1).health, 66);
}

TEST(Arena, AnEmptyGunDoesNotFireUntilAPickupFillsIt) {
    Range range("max_ammo = 1", "{type = 'ammo', at = [0, 0.5, -5]}");
    range.separate();
    range.shoot_at(1);
    range.shoot_at(1);
    EXPECT_EQ(range.events["hit"], 1);
    range.run(60, {.forward = -1});
    EXPECT_EQ(range.player(0).ammo, 1);
    EXPECT_EQ(range.events["pickup"], 1);
    EXPECT_FALSE((*range.reader().all<Pickup>())->available);
    range.run(600);
    EXPECT_TRUE((*range.reader().all<Pickup>())->available);
}

TEST(Arena, TheScoreLimitEndsTheMatch) {
    Range range("score_limit = 1");
    range.separate();
    EXPECT_FALSE(range.world().header().finished);
    range.shoot_at(eye_height);
    EXPECT_TRUE(range.world().header().finished);
    EXPECT_EQ((*range.reader().all<Round>())->winner, Seat{0});
}

TEST(Arena, TheTimeLimitEndsTheMatch) {
    Range range("time_limit_s = 2");
    range.run(119);
    EXPECT_FALSE(range.world().header().finished);
    range.run(1);
    EXPECT_TRUE(range.world().header().finished);
}

TEST(Arena, FallingOffTheMapKills) {
    Range range;
    range.run(560, {.forward = -1});
    EXPECT_EQ(range.events["death"], 1);
    EXPECT_EQ(range.shooters_score().deaths, 1);
}

TEST(Arena, AMapThatCannotBePlayedIsRefused) {
    EXPECT_THROW(arena_map("", "", ""), InputError);
    EXPECT_THROW(arena_map("", "{type = 'spawn', at = [0, -0.5, 0]}", ""), InputError);
    EXPECT_THROW(Range("", "{type = 'armour', at = [0, 0, 0]}"), InputError);
}

TEST(Arena, SkippingPlayersFarFromAShotChangesNoShot) {
    /// The same history, but every player is tested.
    struct Exhaustive final : RewindSource {
        std::optional<Place> place_at(int, Step) const override { return {}; }
        explicit Exhaustive(const RewindSource& whole) : past(whole) {}
        std::uint64_t candidates(int block, const View& view) const override {
            return past.candidates(block, view);
        }
        bool sample(int slot, const View& view, std::uint8_t* stored) const override {
            return past.sample(slot, view, stored);
        }
        const RewindSource& past;
    };
    const HostedMap hosted = arena_map("", "{type = 'spawn', at = [0, 0, 0]}", "");
    World world(*hosted.map);
    RewindBuffer history(*hosted.map);
    Random random{1};
    const auto somewhere = [&](Fixed within) {
        return Vec3{random.between(-within, within), random.between(Fixed{0}, Fixed{2}),
                    random.between(-within, within)};
    };
    for (int seat = 0; seat < 64; ++seat) {
        *Entity<Player>(world.stored(*world.spawn(hosted.map->pools()[0], seat_at(seat))), seat) = {
            .position = somewhere(15), .alive = true};
    }
    for (; world.step() < Step{12}; ++world.header().step) {
        for (int slot = 0; slot < 64; ++slot) {
            Entity<Player>(world.stored(slot), slot)->position += somewhere(0.5) - Vec3{0, 1, 0};
            world.header_of(slot).teleports += random.chance(0.05);
        }
        history.record(world);
    }
    int hits = 0;
    for (int count = 0; count < 5000; ++count) {
        const Step from{random.below(6)};
        const View view{from, from + random.below(6),
                        static_cast<std::uint16_t>(random.below(1200))};
        const Ray ray{somewhere(15),
                      direction(random.angle(), Angle::degrees(random.between(-9, 9))), 60};
        const Impact quick = RewoundWorld(world, history, {}, view).raycast(ray);
        const Impact slow = RewoundWorld(world, Exhaustive(history), {}, view).raycast(ray);
        ASSERT_EQ(quick.entity, slow.entity);
        ASSERT_EQ(quick.distance, slow.distance);
        hits += quick.entity ? 1 : 0;
    }
    EXPECT_GT(hits, 500);
}

}  // namespace
}  // namespace tactus::arena
