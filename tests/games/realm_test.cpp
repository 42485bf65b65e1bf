// realm over a simulated network: predicted hits, zones, coasting, signs, chat and portals.
#include <gtest/gtest.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/client/game_client.hpp>

#include "support/bundled_maps.hpp"

namespace tactus::realm {

using namespace detail;

namespace {

class Meadow {
public:
    /// One long floor, with a spawn point at the origin.
    explicit Meadow(const std::string& markers,
                    const std::string& rules = "mob_speed = 0\nmob_damage = 0")
        : rig(bundled_map("hub",
                          "max_players = 4\n[tick]\ninterval_ms = 50\nmin_ms = "
                          "25\n[zones]\nhot_radius_m = 30\n[rules]\n" +
                              rules +
                              "\n[level]\nsolids = [{min = [-10, -1, -1], max = [300, 0, "
                              "1]}]\nsurfaces = []\n"
                              "markers = [{type = 'spawn', at = [0, 0, 0]}, " +
                              markers + "]"),
              1) {}

    Client& join(Duration round_trip) {
        Rig::Player& player = rig.join({.round_trip = round_trip});
        player.control = [](Client&) {};
        rig.run_for(2s);
        return player.client();
    }

    void press(Client& client, const Input& input, Duration wait) {
        client.set_input(&input);
        rig.run_for(wait);
    }

    template <class T>
    Entity<const T> on_server(int skip = 0) {
        auto entities = WorldReader<Realm>(rig.match().world()).all<T>();
        for (; skip > 0; --skip) {
            ++entities;
        }
        return *entities;
    }

    Rig rig;
};

using Screen = Scene<Realm>;

TEST(Realm, AHitShowsAtOnceAndStaysWithoutAFlickerWhenTheServerAgrees) {
    Meadow meadow("{type = 'mob', at = [1.5, 0, 0]}");
    Client& ann = meadow.join(200ms);
    const EntityId mob = meadow.on_server<Mob>().id();
    meadow.press(ann, {.attack = true, .target = mob}, 40ms);
    EXPECT_EQ(meadow.on_server<Mob>()->health, 50);
    EXPECT_FALSE(
        meadow.rig.run_until([&] { return Screen(ann).find<Mob>(mob)->health != 25; }, 1s));
    EXPECT_EQ(meadow.on_server<Mob>()->health, 25);
}

TEST(Realm, AHitThatTheServerRefusesRollsBackThatMobAlone) {
    Meadow meadow("{type = 'mob', at = [1.5, 0, 0]}, {type = 'mob', at = [-1.5, 0, 0]}");
    Client& ann = meadow.join(100ms);
    const EntityId first = meadow.on_server<Mob>().id();
    const EntityId second = meadow.on_server<Mob>(1).id();
    meadow.press(ann, {.attack = true, .target = first}, 1s);

    // The blow is aimed through a view that is by now beyond the map's cap.
    MatchSettings strict = meadow.rig.match().plan().hosted.settings;
    strict.rewind = {.max_round_trip = 0ms,
                     .max_extra_delay = 0ms,
                     .jitter_allowance = 0ms,
                     .beyond = BeyondRewind::reject};
    meadow.rig.match().retune(strict);
    meadow.press(ann, {.walk = 1, .attack = true, .target = second}, 40ms);
    EXPECT_EQ(Screen(ann).find<Mob>(second)->health, 25);
    meadow.rig.run_for(1s);
    EXPECT_EQ(Screen(ann).find<Mob>(second)->health, 50);
    EXPECT_EQ(Screen(ann).find<Mob>(first)->health, 25);
    EXPECT_EQ(ann.stats().corrections, 0);
}

TEST(Realm, AMobOutOfReachIsNotHurtWhateverTheClientClaims) {
    Meadow meadow("{type = 'mob', at = [5, 0, 0]}");
    meadow.press(meadow.join(50ms), {.attack = true, .target = meadow.on_server<Mob>().id()}, 1s);
    EXPECT_EQ(meadow.on_server<Mob>()->health, 50);
}

TEST(Realm, ASlainMobDropsGoldAndComesBackWhileTheEmptyMapCoasts) {
    Meadow meadow(
        "{type = 'mob', at = [0.5, 0, 0]}, {type = 'loot', at = [0, 0, 0]}, {type = 'mob', at = "
        "[20, 0, 0]}",
        "mob_damage = 0");
    Client& ann = meadow.join(50ms);
    const Input blow{.attack = true, .target = meadow.on_server<Mob>().id()};
    meadow.press(ann, blow, 500ms);
    meadow.press(ann, blow, 500ms);
    EXPECT_EQ(Screen(ann).avatar<Hero>()->belongings.kills, 1);
    EXPECT_GT(Screen(ann).avatar<Hero>()->belongings.gold, 10);

    ann.leave(meadow.rig.player(0), meadow.rig.player(0).local_time());
    meadow.rig.run_for(1s);
    const Vec3 wanderer = meadow.on_server<Mob>(1)->position;
    ASSERT_EQ(meadow.on_server<Mob>()->health + meadow.on_server<Loot>()->gold, 0);
    meadow.rig.run_for(31s);
    EXPECT_EQ(meadow.on_server<Mob>()->health, 50);
    EXPECT_EQ(meadow.on_server<Loot>()->gold, 10);
    EXPECT_EQ(meadow.on_server<Mob>(1)->position, wanderer);
}

TEST(Realm, AMobChasesAndBitesAndABossCallsForTheFastestTicks) {
    Meadow meadow("{type = 'boss', at = [5, 0, 0]}", "boss_damage = 10");
    Client& ann = meadow.join(50ms);
    meadow.rig.run_for(3s);
    EXPECT_LT(Screen(ann).avatar<Hero>()->belongings.health, 100);
    EXPECT_EQ(meadow.rig.match().scheduler().governor().reason(), TickReason::combat);
}

TEST(Realm, AMobFarFromEveryoneThinksAnEighthAsOftenAndWalksAsFar) {
    struct Count final : MatchObserver {
        void after_step(const World& world) override {
            for (const Entity<const Mob> mob : WorldReader<Realm>(world).all<Mob>()) {
                const Fixed moved = abs(mob->position.x -
                                        last.try_emplace(mob.id(), mob->position.x).first->second);
                last[mob.id()] = mob->position.x;
                turns[mob.id()] += moved > 0 ? 1 : 0;
                walked[mob.id()] += moved;
            }
        }
        std::map<EntityId, Fixed> last, walked;
        std::map<EntityId, int> turns;
    } count;
    Meadow meadow("{type = 'mob', at = [20, 0, 0]}, {type = 'mob', at = [200, 0, 0]}", "");
    meadow.join(50ms);
    meadow.rig.match().observe(&count);
    meadow.rig.run_for(8s);
    const EntityId near = meadow.on_server<Mob>().id();
    const EntityId far = meadow.on_server<Mob>(1).id();
    EXPECT_NEAR(count.turns[near], 480, 10);
    EXPECT_NEAR(count.turns[far], 60, 2);
    EXPECT_NEAR(count.walked[far].to_double(), count.walked[near].to_double(), 0.5);
}

/// Two players change the sign as they each see it, and the second's edit arrives last.
Sign after_edits(const std::function<void(Sign&)>& first, const std::function<void(Sign&)>& second,
                 const char* at = "[1, 0, 0]") {
    Meadow meadow("{type = 'sign', at = " + std::string(at) + "}");
    Client& quick = meadow.join(20ms);
    Client& slow = meadow.join(300ms);
    for (const auto& [client, change] : {std::pair{&quick, first}, std::pair{&slow, second}}) {
        Sign sign = *Screen(*client).only<Sign>();
        change(sign);
        EXPECT_TRUE(Screen(*client).edit(meadow.on_server<Sign>().id(), sign));
    }
    meadow.rig.run_for(1s);
    EXPECT_EQ(Screen(quick).only<Sign>()->body, meadow.on_server<Sign>()->body);
    return *Screen(slow).only<Sign>();
}

TEST(Signs, EditsOfTwoMergedFieldsBothLast) {
    const Sign sign = after_edits([](Sign& own) { own.title = "Inn"; },
                                  [](Sign& own) { own.body = "<b>Rooms</b>"; });
    EXPECT_EQ(sign.title.view(), "Inn");
    EXPECT_EQ(sign.body.view(), "<b>Rooms</b>");
}

TEST(Signs, TheLastWritersColoursWinTogetherButOnlyIfTheyWroteOne) {
    const Sign both = after_edits([](Sign& own) { own.ink = 3; }, [](Sign& own) { own.paper = 5; });
    EXPECT_EQ(std::pair(+both.ink, +both.paper), std::pair(0, 5));
    EXPECT_EQ(after_edits([](Sign& own) { own.ink = 3; }, [](Sign& own) { own.title = "Inn"; }).ink,
              3);
}

TEST(Signs, TheServerDecidesWhoHasTheLockAndWhoMayWrite) {
    const auto lock = [](Sign& own) {
        own.locked = true;
        own.keeper = {3};
    };
    const auto scrawl = [](Sign& own) { own.title = "mine"; };
    EXPECT_EQ(after_edits(lock, lock).keeper, Seat{0});
    EXPECT_EQ(after_edits(lock, scrawl).title.view(), "");
    EXPECT_EQ(after_edits(scrawl, scrawl, "[10, 0, 0]").title.view(), "");
}

TEST(Realm, ChatReachesThoseNearbyOnly) {
    Meadow meadow("");
    std::array<int, 3> heard{};
    for (int index = 0; index < 3; ++index) {
        meadow.join(50ms);
        meadow.rig.player(index).on_event = [&heard, index](const AnyEvent& event) {
            const std::optional<Said> said = Event<Realm>(event).as<Said>();
            heard[index] += said && said->text.view() == "hail" ? 1 : 0;
        };
    }
    meadow.press(meadow.rig.player(2).client(), {.walk = 1}, 10s);
    Screen(meadow.rig.player(0).client()).send(Say{"hail"});
    meadow.rig.run_for(1s);
    EXPECT_EQ(heard, (std::array{1, 1, 0}));
}

TEST(Realm, ACrowdThatTalksFasterThanItCanBeHeardDisconnectsNobody) {
    Rig rig(bundled_map("hub"), 1);
    for (int index = 0; index < 30; ++index) {
        rig.join({.round_trip = 100ms}).control = [](Client&) {};
    }
    rig.run_for(2s);
    for (int round = 0; round < 10; ++round) {
        for (int index = 0; index < 30; ++index) {
            Screen(rig.player(index).client()).send(Say{std::string_view(std::string(120, 'a'))});
        }
        rig.run_for(550ms);
    }
    EXPECT_GT(rig.metrics().play.events.value(), 3000);
    EXPECT_EQ(rig.metrics().play.disconnects[int(DisconnectReason::backlog)].value(), 0);
}

TEST(Realm, AHeroWhosePortalLeadsNowhereIsTurnedBackAndPlaysOn) {
    Meadow meadow("{type = 'portal', at = [1, 0, 0], name = 'atlantis'}");
    Client& ann = meadow.join(50ms);
    meadow.press(ann, {.enter = true}, 0s);
    EXPECT_TRUE(meadow.rig.run_until([&] { return meadow.on_server<Hero>()->travelling; }, 1s));
    meadow.press(ann, {.walk = 1}, 1s);
    EXPECT_GT(meadow.on_server<Hero>()->position.x, 3);
}

}  // namespace
}  // namespace tactus::realm
