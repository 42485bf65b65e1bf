// A persistent world, restored by another build or on a map of other sizes.
#include <gtest/gtest.h>

#include "control/failure.hpp"
#include "support/saga_game.hpp"

namespace tactus::detail::saga {
namespace {

using Lines = std::vector<std::string>;

/// What a shard lends, for a match that has nobody to send to.
struct Shard final : NoticeSink, DatagramSink {
    void post(const Notice&) override {}
    bool post(const TravelRequest&) override { return false; }
    MutableBytes prepare() override { return packet; }
    void send(const Address&, std::size_t) override {}

    void play(Match& match, int ticks) {
        match.start(services, Instant{1h});
        for (int tick = 0; tick < ticks; ++tick) {
            match.simulate(match.scheduler().next_tick());
        }
    }

    std::array<std::uint8_t, max_datagram_bytes> packet{};
    std::unique_ptr<SnapshotWriter> writer = std::make_unique<SnapshotWriter>();
    PlayCounters counters;
    MatchServices services{*this, *writer, counters, *this};
};

HostedMap passing(HostedMap map) {
    map.settings = {};
    return map;
}

TEST(Patch, TheSameBuildAndSizesRestoreWithNoMigration) {
    const Inhabited before;
    Stage<First> after;
    ASSERT_EQ(after.restore(saved(before.match)), "");
    EXPECT_FALSE(after.match.was_migrated());
    EXPECT_EQ(after.match.migration_notes(), Lines{});
    EXPECT_EQ(saved(after.match), saved(before.match));
}

TEST(Patch, ACheckpointWithNoSchemaOpensOnItsOwnBuildAndIsThenSavedWithOne) {
    const Stage<First> released(passing(hosted<First>()));
    released.referee.spawn(Chest{5});
    const auto plain = saved(released.match);
    ASSERT_EQ(plain[0], plain_state_format);
    EXPECT_TRUE(mentions(Stage<Second>().restore(plain), "run that once on the same map"));
    EXPECT_TRUE(
        mentions(Stage<First>(hosted<First>(5)).restore(plain), "run that once on the same map"));

    Stage<First> upgraded;
    ASSERT_EQ(upgraded.restore(plain), "");
    Stage<Second> patched;
    ASSERT_EQ(patched.restore(saved(upgraded.match)), "");
    EXPECT_EQ(patched.referee.only<Coffer>()->number, Fixed{5});
}

TEST(Patch, EachChangeHasItsNote) {
    const Inhabited before;
    Stage<Second> after(hosted<Second>(6));
    ASSERT_EQ(after.restore(saved(before.match)), "");
    EXPECT_TRUE(after.match.was_migrated());
    for (const char* note :
         {"version: is 2, and was 1", "max_players: is 6, and was 4", "coffer: renamed from chest",
          "coffer: has room for 200, and had for 70",
          "arrow: has room for 2 a seat, and had for 3 a seat", "pet: added, as a new kind",
          "ghost: removed; it had no entities", "hero.armour: added, with its default",
          "hero.coins: renamed from gold", "hero.coins: changed from int16 to int64",
          "hero.bag: has room for 5, and had for 3", "hero.mana: removed; it held only its default",
          "saga: its kinds are in a new order"}) {
        EXPECT_EQ(std::ranges::count(after.match.migration_notes(), note), 1) << note;
    }
}

TEST(Patch, ANewKindGetsWhatStartAndJoinSpawn) {
    const Inhabited before;
    Stage<Second> after;
    ASSERT_EQ(after.restore(saved(before.match)), "");
    EXPECT_EQ(after.referee.only<Weather>()->wind, 3);
    EXPECT_EQ(after.referee.of<Pet>({0})->tricks, 3);
    EXPECT_EQ(after.referee.of<Pet>({2})->tricks, 5);
    EXPECT_EQ(after.referee.of<Pet>({2})->master, after.referee.avatar_of({2}));
    EXPECT_FALSE(after.referee.of<Pet>({1}));
}

TEST(Patch, EveryLossIsRefusedByNameAtOnceUnlessTheGameDropsIt) {
    const Inhabited before;
    before.ann->mana = 6;
    before.ann->bag.push_back({1, before.referee.spawn(Ghost{}).id()});
    for (int number = 0; number < 3; ++number) {
        before.referee.spawn({0}, Arrow<3>{number});
        before.referee.spawn(Chest{number});
    }
    const std::string problem = Stage<Second>(hosted<Second>(2, 2)).restore(saved(before.match));
    for (const char* loss :
         {"ghost: removed, with 1 entity", "hero.mana: removed, with 1 value",
          "arrow: there is no room for 1 entity", "coffer: there is no room for 1 entity",
          "max_players: 1 player would lose a seat", "\"bobby\" in seat 2"}) {
        EXPECT_TRUE(mentions(problem, loss));
    }

    Stage<Dropping> after(hosted<Dropping>(2, 2));
    ASSERT_EQ(after.restore(saved(before.match)), "");
    EXPECT_EQ(after.match.roster().taken(), 1);
    EXPECT_EQ(after.world.header().occupied_seats, 1);
    const EntityId ghost = after.referee.avatar<Champion>({0})->bag[0].from;
    EXPECT_TRUE(ghost);
    EXPECT_FALSE(after.world.contains(ghost));
    EXPECT_EQ(game_type<Dropping>().build_id, game_type<Second>().build_id);
}

struct Rider {
    static constexpr EntityKind kind = Hero::kind;
    EntityId pet;
    Seat rival;

    static void describe(Fields<Rider>& fields) {
        fields.add("pet", &Rider::pet);
        fields.add("rival", &Rider::rival);
    }
};

struct Riding : First {
    using Entities = Types<Rider, Chest, Pet>;

    static void join(const auto& referee, Seat seat, const PlayerInfo& player) {
        const EntityId pet =
            referee.spawn(seat, Pet{.tricks = static_cast<int>(player.luggage.size())}).id();
        referee.spawn_avatar(seat, Rider{pet});
    }
};

TEST(Patch, AnOldAvatarIsLinkedToItsNewKindAndNoLuggageIsUnpackedAgain) {
    Inhabited before;
    before.send({{1}});
    StoredMatch stored = *StoredMatch::read(saved(before.match));
    const Bytes luggage = before.match.roster().luggage(before.match.roster().find("cy"));
    stored.seats[0].luggage.assign(luggage.begin(), luggage.end());
    Stage<Riding> after;
    ASSERT_EQ(after.restore(stored.write()), "");
    const auto pet = after.referee.of<Pet>({0});
    EXPECT_EQ(after.referee.avatar<Rider>({0})->pet, pet.id());
    EXPECT_EQ(pet->tricks, 0);
}

struct Forgiving : Riding {
    static constexpr std::array migration_drops{"hero.rival"};
};

TEST(Patch, AFieldThatNamesARemovedSeatIsALoss) {
    Stage<Riding> before;
    ASSERT_EQ(before.restore(saved(Inhabited().match)), "");
    before.referee.avatar<Rider>({0})->rival = {3};
    before.referee.avatar<Rider>({2})->rival = {2};
    EXPECT_TRUE(mentions(Stage<Riding>(hosted<Riding>(3)).restore(saved(before.match)),
                         "hero.rival: 1 value cannot be kept whole: seat 3 would become nobody"));
    Stage<Forgiving> after(hosted<Forgiving>(3));
    ASSERT_EQ(after.restore(saved(before.match)), "");
    EXPECT_EQ(after.referee.avatar<Rider>({0})->rival, Seat{});
    EXPECT_EQ(after.referee.avatar<Rider>({2})->rival, Seat{2});
}

TEST(Patch, AJournalGoesOnAfterNumbersThatWereUsedElsewhere) {
    const Inhabited before;
    Stage<Second> after;
    after.match.journal().skip_past(5000);
    ASSERT_EQ(after.restore(saved(before.match)), "");
    EXPECT_EQ(after.match.journal().sequence(), 5000U);
}

struct Stranger : First {
    static constexpr std::string_view name = "stranger";
};

TEST(Patch, AnotherGameAnOlderVersionAndAnotherStepRateAreRefused) {
    const auto first = saved(Stage<First>().match);
    EXPECT_TRUE(mentions(Stage<Stranger>().restore(first), "the world is of the game \"saga\""));
    EXPECT_TRUE(
        mentions(Stage<First>().restore(saved(Stage<Second>().match)), "version: is 1, and was 2"));
    EXPECT_TRUE(mentions(Stage<First>(hosted<First>(4, 0, 30)).restore(first),
                         "steps a second: is 30, and was 60"));
}

template <class Stored, bool IsRenamed>
struct Dial {
    static constexpr EntityKind kind{.name = "dial", .capacity = 1, .was = IsRenamed ? "knob" : ""};
    Stored turn = 0;

    static void describe(Fields<Dial>& fields) {
        FieldOptions options = fields.add("turn", &Dial::turn).range(0, 99);
        if (IsRenamed) {
            options.was("twist");
        }
    }
};

template <class Kept>
struct Dialled : First {
    using Entities = Types<Kept, Chest>;
};

TEST(Patch, FormerNamesAndAWiderIntegerKeepTheBuildIdAndTheWorld) {
    using Narrow = Dial<std::int8_t, false>;
    using Wide = Dial<int, true>;
    ASSERT_EQ(game_type<Dialled<Narrow>>().build_id, game_type<Dialled<Wide>>().build_id);
    const Stage<Dialled<Narrow>> before;
    before.referee.spawn(Narrow{42});
    Stage<Dialled<Wide>> after;
    ASSERT_EQ(after.restore(saved(before.match)), "");
    EXPECT_EQ(after.referee.only<Wide>()->turn, 42);
}

TEST(Patch, LuggageAndWaitingInstructionsAreConvertedWithTheirIds) {
    Inhabited before;
    before.send({{1, {Item<std::int8_t>{-3, before.bobby.id()}}}});
    before.referee.eliminate({0}, before.bobby.id());
    Stage<Second> after;
    ASSERT_EQ(after.restore(saved(before.match)), "");
    const EntityId bobby = after.referee.avatar<Champion>({2}).id();
    EXPECT_EQ(after.world.seat({0}).watching, bobby);

    const Roster& roster = after.match.roster();
    PlayerInfo waiting;
    waiting.luggage.assign(roster.luggage(roster.find("cy")));
    const auto luggage = after.referee.luggage_of(waiting).value();
    const StepInput& step_input = after.match.inputs().begin_step();
    after.match.inputs().fill_step({});
    ASSERT_EQ(step_input.instruction(), 1);
    for (const auto& parcel : {luggage, load<Second::Luggage>(step_input.instruction_struct())}) {
        ASSERT_EQ(parcel.items.size(), 1U);
        EXPECT_EQ(parcel.items[0].count, -3);
        EXPECT_EQ(parcel.items[0].from, bobby);
    }
}

struct Bare : First {
    using Luggage = Idle;
    using Instructions = Types<Refund>;
};

TEST(Patch, LuggageAndInstructionsThatWouldBeLostAreRefused) {
    Inhabited before;
    before.send({{1}});
    const std::string problem = Stage<Bare>().restore(saved(before.match));
    EXPECT_TRUE(mentions(problem, "luggage.items: removed, with 1 value"));
    EXPECT_TRUE(mentions(problem, "instructions.parcel: removed, with 1 waiting"));
}

TEST(Patch, ASettledOutcomeIsConverted) {
    Inhabited before;
    before.referee.finish();
    Shard shard;
    shard.play(before.match, 2);
    Stage<Second> after;
    ASSERT_EQ(after.restore(saved(before.match)), "");
    const auto encoded = StoredMatch::read(saved(after.match))->outcome.value();
    ByteReader in(encoded);
    Second::Outcome outcome;
    game_type<Second>().outcome.decode(in, &outcome);
    EXPECT_TRUE(in.finished());
    EXPECT_EQ(outcome.items[0].count, -7);
}

TEST(Patch, AMoveFromAnotherBuildHoldsThePlayersSeats) {
    Inhabited before;
    Shard shard;
    StepInput step_input(before.match.map());
    auto& simulation = const_cast<Simulation&>(before.match.simulation());
    for (int step = 1; step < 9; ++step) {
        step_input.begin({step});
        simulation.advance(step_input, before.nowhere);
    }
    Stage<Second> after;
    ASSERT_EQ(after.restore(saved(before.match, Checkpoint::move)), "");
    shard.play(after.match, 3);
    EXPECT_EQ(after.match.roster()[{2}].status, Occupant::Status::held);
    EXPECT_EQ(after.match.roster().refusal({2}, 102), std::nullopt);
    EXPECT_TRUE(after.referee.avatar<Champion>({2}));
    EXPECT_FALSE(after.referee.is_connected({2}));
}

struct Hooked : Dropping {
    using Hook = std::function<void(const Referee<Hooked>&, const WorldBeforePatch&)>;
    static inline Hook hook;
    static inline int wind_at_restore = 0;

    static void migrate(const Referee<Hooked>& referee, const WorldBeforePatch& old) {
        hook(referee, old);
    }
    static void restore(const Play<Hooked>& play) { wind_at_restore = play.only<Weather>()->wind; }
};

TEST(MigrateHook, ReadsTheOldWorldByNameAndChangesTheNewOne) {
    const Inhabited before;
    *before.ann = {.position = {1, 2, 3}, .mana = 40, .title = "dame"};
    before.ann->bag.push_back({2, before.referee.spawn(Ghost{500}).id()});
    before.ann->bag.push_back({3, before.bobby.id()});
    Hooked::hook = [](const Referee<Hooked>& referee, const WorldBeforePatch& old) {
        EXPECT_EQ(old.version(), 1);
        EXPECT_FALSE(old.has("pet"));
        EXPECT_FALSE(old.all("ghost").at(0).became());
        const WorldBeforePatch::Entity ann = old.all("hero").at(0);
        EXPECT_EQ(ann.get<Vec3>("position"), (Vec3{1, 2, 3}));
        EXPECT_EQ(ann.get<std::string_view>("title"), "dame");
        EXPECT_EQ(ann.size("bag"), 2U);
        EXPECT_FALSE(ann.has("bag.2"));
        EXPECT_EQ(ann.get<EntityId>("bag.1.from"), referee.avatar_of({2}));
        referee.find<Champion>(ann.became())->armour = ann.get<int>("mana");
        EXPECT_TRUE(referee.post(Refund{ann.follow("bag.0.from")->get<int>("hoard")}, ann.owner()));
        referee.spawn(Weather{8});
        referee.spawn(ann.owner(), Pet{.tricks = 99});
    };
    Stage<Hooked> after;
    ASSERT_EQ(after.restore(saved(before.match)), "");
    EXPECT_EQ(after.referee.avatar<Champion>({0})->armour, 40);
    EXPECT_EQ(after.referee.of<Pet>({0})->tricks, 99);
    EXPECT_EQ(after.referee.of<Pet>({2})->tricks, 5);
    EXPECT_EQ(Hooked::wind_at_restore, 8);
    EXPECT_EQ(game_type<Hooked>().build_id, game_type<Second>().build_id);

    ByteReader journal(after.match.journal().bytes());
    const JournalEntry refund = JournalEntry::read(journal).value();
    EXPECT_EQ(refund.kind, JournalEntry::Kind::message);
    EXPECT_EQ(refund.actor_name, "ann");
    Refund posted;
    ByteReader fields(refund.fields);
    game_type<Hooked>().outbox[0].decode(fields, &posted);
    EXPECT_EQ(posted.gold, 500);

    Hooked::hook = [](const auto&, const auto&) { ADD_FAILURE() << "it ran twice"; };
    EXPECT_EQ(Stage<Hooked>().restore(saved(after.match)), "");
}

TEST(MigrateHook, WhatItCouldOnlyLoseRefusesTheMigration) {
    const Inhabited before;
    before.ann->gold = 300;
    Hooked::hook = [](const Referee<Hooked>& referee, const WorldBeforePatch& old) {
        old.all("gost");
        old.all("hero").at(0).get<int>("manna");
        old.all("hero").at(0).get<std::int8_t>("gold");
        referee.emit(Refund{});
        referee.landmark(Refund{});
        referee.travel({0}, "moon", {});
        for (int count = 0; count < 1000; ++count) {
            referee.record(Refund{});
            std::ignore = referee.post(Refund{});
            referee.spawn(Weather{});
        }
    };
    const std::string problem = Stage<Hooked>().restore(saved(before.match));
    for (const char* cause :
         {"gost: migrate() reads it", "hero.manna: migrate() reads it, and",
          "hero.gold: migrate() reads it as int8", "refund: migrate() emits", "a landmark",
          "moon: migrate() sends", "records more than", "refund: migrate() posts more",
          "weather: a spawn in migrate() found no room"}) {
        EXPECT_TRUE(mentions(problem, cause));
    }
}

TEST(MigrateHook, APlayerWhomItEliminatesLeavesIfTheMapSaysSo) {
    const Inhabited before;
    Hooked::hook = [](const Referee<Hooked>& referee, const auto&) { referee.eliminate({0}); };
    HostedMap map = hosted<Hooked>();
    map.settings.after_elimination = AfterElimination::leave;
    Stage<Hooked> after(map);
    ASSERT_EQ(after.restore(saved(before.match)), "");
    Shard shard;
    shard.play(after.match, 80);
    EXPECT_EQ(after.match.roster().refusal({0}, 100), DisconnectReason::eliminated);
    EXPECT_EQ(after.match.roster().refusal({2}, 102), std::nullopt);
}

/// What an id names, in words that do not depend on slots.
template <class Box, class Dart, class Person>
std::string named_by(const auto& referee, EntityId id) {
    if (const auto box = referee.template find<Box>(id)) {
        return "chest " + std::to_string(Fixed{box->number}.raw());
    }
    if (const auto dart = referee.template find<Dart>(id)) {
        return "arrow " + std::to_string(dart->number) + " of " +
               std::to_string(dart.owner().index);
    }
    if (const auto person = referee.template find<Person>(id)) {
        return "hero of " + std::to_string(person.owner().index);
    }
    return id ? "stale" : "none";
}

/// All that a world holds, in such words.
template <class Box, class Dart, class Person>
Lines contents_of(const auto& referee) {
    const auto name = [&](EntityId id) { return named_by<Box, Dart, Person>(referee, id); };
    Lines lines;
    for (const auto box : referee.template all<Box>()) {
        lines.push_back(name(box.id()) + " before " + name(box->next));
    }
    for (const auto dart : referee.template all<Dart>()) {
        lines.push_back(name(dart.id()));
    }
    for (const auto person : referee.template all<Person>()) {
        std::string line = name(referee.avatar_of(person.owner())) +
                           std::string(person->title.view()) + std::to_string(person->secret) +
                           std::to_string(person->position.x.raw()) +
                           std::to_string(std::bit_cast<int>(person->luck));
        for (const auto& item : person->bag) {
            line += " " + std::to_string(item.count) + " from " + name(item.from);
        }
        lines.push_back(line);
    }
    std::ranges::sort(lines);
    return lines;
}

TEST(Patch, ARandomWorldIsKeptWholeOrRefused) {
    int kept = 0;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        Random random{seed};
        Inhabited before;
        before.scramble(random);
        const Lines contents = contents_of<Chest, Arrow<3>, Hero>(before.referee);
        const auto count = [&](std::string_view start, std::string_view end) {
            return std::ranges::count_if(contents, [&](const std::string& line) {
                return line.starts_with(start) && line.ends_with(end);
            });
        };
        std::vector<Seat> owners{{0}, {2}};
        for (const auto arrow : before.referee.all<Arrow<3>>()) {
            // Most worlds are to fit, with an arrow in a slot that the patch takes away.
            if (random.chance(0.9) && std::erase(owners, arrow.owner()) > 0) {
                before.referee.destroy(arrow.id());
            }
        }
        const Lines expected = contents_of<Chest, Arrow<3>, Hero>(before.referee);
        const auto arrows_of = [&](int seat) {
            return count("arrow", "of " + std::to_string(seat)) - 1 +
                   std::ranges::count(owners, seat_at(seat));
        };
        const int coffers = random.between(1, 140);
        const int seats = random.between(3, 70);
        const bool fits = count("chest", "") <= coffers && arrows_of(0) <= 2 && arrows_of(2) <= 2;

        Stage<Second> after(hosted<Second>(seats, coffers));
        const std::string problem = after.restore(saved(before.match));
        ASSERT_EQ(problem.empty(), fits) << problem;
        if (!fits) {
            continue;
        }
        ++kept;
        ASSERT_EQ((contents_of<Coffer, Arrow<2>, Champion>(after.referee)), expected);
        EXPECT_EQ(after.referee.avatar<Champion>({2})->coins, before.bobby->gold);
        EXPECT_EQ(after.world.header().random.state, before.world.header().random.state);
        for (const auto arrow : after.referee.all<Arrow<2>>()) {
            EXPECT_EQ((arrow.id().slot - after.match.map().pools()[3].first_slot()) / 2,
                      arrow.owner().index);
        }

        // However often the free slots are used again, no stale id comes to name one.
        for (int round = 0; round < 8; ++round) {
            std::vector<EntityId> spawned;
            while (const auto coffer = after.referee.spawn(Coffer{.number = -1})) {
                spawned.push_back(coffer.id());
            }
            for (const auto coffer : after.referee.all<Coffer>()) {
                ASSERT_EQ(std::ranges::count(spawned, coffer->next), 0);
            }
            std::ranges::for_each(spawned, [&](EntityId id) { after.referee.destroy(id); });
        }
    }
    EXPECT_GT(kept, 100);
    EXPECT_LT(kept, 290);
}

TEST(Patch, DamagedBytesAreRefusedOrPlayable) {
    Random random{1};
    Inhabited before;
    before.scramble(random);
    const auto whole = saved(before.match);
    const HostedMap map = hosted<Dropping>();
    for (std::size_t size = 0; size < whole.size(); size += 7) {
        EXPECT_EQ(Stage<Dropping>(map).restore(Bytes(whole).first(size)),
                  "the checkpoint is damaged");
    }
    Shard shard;
    for (int turn = 0; turn < 1500; ++turn) {
        auto damaged = whole;
        damaged[random.below(damaged.size())] ^= random.between(1, 255);
        if (Stage<Dropping> after(map); after.restore(damaged).empty()) {
            shard.play(after.match, 2);
        }
    }
}

}  // namespace
}  // namespace tactus::detail::saga
