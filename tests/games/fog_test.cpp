// arena over the network: fog of war, judged from what clients decode, and the cost of a last duel.
#include <gtest/gtest.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/client/game_client.hpp>

#include "support/bundled_maps.hpp"

namespace tactus::arena {

using namespace detail;

namespace {

/// In two halls of arena-fog, and well away from the walls' ends and faces.
bool is_well_hidden(Vec3 a, Vec3 b) {
    const auto is_deep = [](Vec3 place) {
        return abs(place.x) > 9 && abs(place.x) < 31 && abs(place.z) > 9 && abs(place.z) < 31;
    };
    return is_deep(a) && is_deep(b) && ((a.x < 0) != (b.x < 0) || (a.z < 0) != (b.z < 0));
}

bool is_visible(const Level& level, const Player& viewer, const Player& target) {
    return std::ranges::any_of(
        std::array<Vec3, 4>{{{-half_width, height, -half_width},
                             {half_width, height, half_width},
                             {-half_width, 0.2, half_width},
                             {half_width, 0.2, -half_width}}},
        [&](Vec3 corner) { return level.line_of_sight(viewer.eye(), target.position + corner); });
}

/// The server's world at each recent step.
struct Archive final : MatchObserver {
    void after_step(const World& world) override {
        worlds.emplace(world.step(), world);
        worlds.erase(world.step() - 120);
    }

    std::map<Step, World> worlds;
};

TEST(Fog, WellHiddenEnemiesAreNeverOnTheWireAndVisibleOnesAreNeverMissingAt200Milliseconds) {
    Rig rig(bundled_map("arena-fog"), 1);
    Archive archive;
    rig.match().observe(&archive);
    for (int index = 0; index < 16; ++index) {
        rig.join({.round_trip = 200ms, .jitter = 10ms});
    }
    rig.run_for(3s);
    int hidden = 0;
    int leaked = 0;
    int visible = 0;
    int missing = 0;
    for (int look = 0; look < 400; ++look) {
        rig.run_for(53ms);
        for (int index = 0; index < rig.players(); ++index) {
            Client& client = rig.player(index).client();
            const World& decoded = client.newest();
            const WorldReader<Arena> sent_from(archive.worlds.at(decoded.step()));
            for (const Entity<const Player> other : sent_from.all<Player>()) {
                if (is_well_hidden(sent_from.find<Player>(client.avatar())->position,
                                   other->position)) {
                    ++hidden;
                    leaked += decoded.contains(other.id()) ? 1 : 0;
                }
            }

            // Just after their own respawn a player is drawn somewhere that the scene has yet to
            // reach.
            const Scene<Arena> scene(client);
            const World& drawn_from = archive.worlds.at(client.view().shown());
            const Entity<const Player> self = scene.avatar<Player>();
            if (drawn_from.header_of(self.id().slot).teleports !=
                client.drawn().header_of(self.id().slot).teleports) {
                continue;
            }
            for (const Entity<const Player> other : WorldReader<Arena>(drawn_from).all<Player>()) {
                if (other.id() != self.id() && is_visible(scene.level(), *self, *other)) {
                    ++visible;
                    missing += scene.find<Player>(other.id()) ? 0 : 1;
                }
            }
        }
    }
    EXPECT_GT(hidden, 3000);
    EXPECT_GT(visible, 3000);
    EXPECT_EQ(leaked, 0);
    EXPECT_EQ(missing, 0);
}

TEST(Fog, NeverHidesWhatCanBeSeenFromAnywhere) {
    const HostedMap hosted = bundled_map(
        "arena", "[fog]\nenabled = true\ncell_m = 3\nlook_ahead_m = 0\nbody_m = 0\nheight_m = 0");
    Random random{1};
    const auto anywhere = [&] {
        return Vec3{random.between(Fixed{-40}, Fixed{40}), random.between(Fixed{0.1}, Fixed{3}),
                    random.between(Fixed{-40}, Fixed{40})};
    };
    int hidden = 0;
    for (int pair = 0; pair < 50'000; ++pair) {
        const Vec3 from = anywhere();
        const Vec3 to = anywhere();
        if (!hosted.fog->can_see(hosted.fog->cell_of(from), hosted.fog->cell_of(to))) {
            ++hidden;
            ASSERT_FALSE(hosted.map->level().line_of_sight(from, to));
        }
    }
    EXPECT_GT(hidden, 500);
}

TEST(Fog, AShotBehindAWallIsHeardOnlyRoughlyAndARespawnThereNotAtAll) {
    const auto listen = [](const std::string& second_spawn) {
        // Spawns are drawn at random, so seeds are tried until each player has their own.
        const HostedMap hosted = bundled_map(
            "arena-fog",
            "[level]\nmarkers = [{type = 'spawn', at = [-11, 0, 21]}, {type = 'spawn', at = " +
                second_spawn + "}]");
        for (std::uint64_t seed = 1;; ++seed) {
            Rig rig(hosted, seed);
            std::vector<AnyEvent> events;
            Rig::Player& listener = rig.join({});
            listener.control = [](Client&) {};
            rig.run_for(1s);
            listener.on_event = [&](const AnyEvent& event) { events.push_back(event); };
            Rig::Player& shooter = rig.join({});
            shooter.control = [](Client&) {};
            rig.run_for(1s);
            const Input fire{.fire = true};
            shooter.client().set_input(&fire);
            rig.run_for(1s);
            if (Scene<Arena>(listener.client()).avatar<Player>()->position.x == -11 &&
                Scene<Arena>(shooter.client()).avatar<Player>()->position.x != -11) {
                return events;
            }
        }
    };
    const std::vector<AnyEvent> in_sight = listen("[-30, 0, 21]");
    ASSERT_EQ(in_sight.size(), 2);
    EXPECT_TRUE(Event<Arena>(in_sight[0]).as<Respawn>());
    EXPECT_EQ(Event<Arena>(in_sight[1]).as<Gunshot>()->position, (Vec3{-30, 0, 21}));

    const std::vector<AnyEvent> behind_a_wall = listen("[11, 0, 21]");
    ASSERT_EQ(behind_a_wall.size(), 1);
    EXPECT_EQ(Event<Arena>(behind_a_wall[0]).as<Gunshot>()->position, (Vec3{12, 4, 20}));
    EXPECT_TRUE(listen("[20, 0, 21]").empty());
}

TEST(LastPlayerStanding, SixtyFourSeatsWithTwoPlayersLeftSendUnderFourKilobytesASecond) {
    Rig rig(bundled_map("arena", "[rules]\nlives = 1\n[interest]\neliminated = 'leave'"), 1);
    for (int index = 0; index < 64; ++index) {
        rig.join({.round_trip = 100ms});
    }
    rig.run_for(1s);
    // The last two keep running and turning, but their shots are held back.
    const auto standing = [&] {
        int count = 0;
        for (const Entity<const Player> player :
             WorldReader<Arena>(rig.match().world()).all<Player>()) {
            count += player->alive ? 1 : 0;
        }
        return count;
    };
    ASSERT_TRUE(rig.run_until([&] { return standing() <= 2; }, 600s));
    for (int index = 0; index < 64; ++index) {
        rig.player(index).control =
            [bot = Arena::Bot{}, random = Random{std::uint64_t(index)}](Client& client) mutable {
                if (client.state() == ClientState::playing) {
                    Input input = bot.think(Scene<Arena>(client), random);
                    input.fire = false;
                    client.set_input(&input);
                }
            };
    }
    rig.run_for(6s);
    ASSERT_EQ(rig.match().seats().connected(), 2);
    const std::uint64_t before = rig.metrics().play.bytes_sent.value();
    rig.run_for(10s);
    const std::uint64_t each_second = (rig.metrics().play.bytes_sent.value() - before) / 10;
    EXPECT_LT(each_second, 4000);
    RecordProperty("bytes_per_second", each_second);
}

}  // namespace
}  // namespace tactus::arena
