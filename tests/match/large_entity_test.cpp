// Entities and luggage that are longer than a packet.
#include <set>

#include <tactus/control/maps/rules_config.hpp>
#include <tactus/net/protocol/pieces.hpp>
#include <tactus/sim/replication/snapshot/splices.hpp>

#include "control/failure.hpp"
#include "match/depot_match.hpp"

namespace tactus::depot {
namespace {

std::uint64_t hash_of(const Items& items) {
    return hash_bytes(
        {reinterpret_cast<const std::uint8_t*>(items.begin()), items.size() * sizeof(Item)});
}

void expect_same_chests(Rig& rig, Rig::Player& player) {
    for (const auto chest : WorldReader<Depot>(rig.match().world()).all<Chest>()) {
        const auto seen = Scene<Depot>(player.client()).find<Chest>(chest.id());
        EXPECT_TRUE(seen && seen->items == chest->items) << "chest " << chest.id().slot;
    }
    EXPECT_EQ(player.client().stats().desyncs, 0U);
    EXPECT_EQ(player.client().stats().decode_errors, 0U);
}

TEST(LargeEntity, ArrivesOnATicketAndReachesOnlyItsOwner) {
    for (const char* config :
         {"", "[connection]\nsnapshot_bytes = 256", "[sync]\nmodel = 'snapshot'"}) {
        SCOPED_TRACE(config);
        Rig rig(depot_map(config), 1);
        Rig::Player& ann = join_with(rig, "ann", full_bag(), {.round_trip = 80ms});
        Rig::Player& bob = join_with(rig, "bob", {}, {.round_trip = 80ms});
        rig.run_for(500ms);
        EXPECT_TRUE(bag_on_screen(ann) == full_bag());
        const EntityId porter = rig.match().world().seat(ann.client().seat()).avatar;
        EXPECT_TRUE(Scene<Depot>(bob.client()).find<Porter>(porter)->bag.empty());
    }
}

TEST(LargeEntity, ChangingRemovingOrInsertingOneElementCostsAFewBytes) {
    Rig rig(depot_map(), 1);
    Rig::Player& ann = join_with(rig, "ann", full_bag(), {.round_trip = 80ms});
    rig.run_for(1s);
    std::size_t longest = 0;
    rig.network().tap = [&](const SimulatedNetwork::Packet& packet) {
        longest = std::max(longest, packet.to_server ? 0 : packet.bytes.size());
        return true;
    };
    rig.run_for(1100ms);
    const std::size_t at_rest = longest;
    using enum Order::Verb;
    for (const auto& [verb, place] : std::vector<std::pair<Order::Verb, int>>{
             {wear, 150}, {remove, 0}, {remove, 100}, {insert, 3}, {remove, 198}, {insert, 198}}) {
        const Items before = bag_on_server(rig, ann);
        order(ann, verb, place);
        rig.run_for(500ms);
        EXPECT_FALSE(bag_on_server(rig, ann) == before);
        EXPECT_TRUE(bag_on_screen(ann) == bag_on_server(rig, ann));
        EXPECT_LE(longest, at_rest + 32) << int(verb) << " at " << place;
    }
}

TEST(LargeEntity, IsNeverSeenHalfChangedAndCatchesUpOnBadLinks) {
    struct States : MatchObserver {
        void captured(const World& world) override {
            for (const auto chest : WorldReader<Depot>(world).all<Chest>()) {
                hashes.insert(hash_of(chest->items));
            }
        }
        std::set<std::uint64_t> hashes;
    };
    for (const Link& link :
         {Link{
              .round_trip = 150ms, .jitter = 20ms, .loss = 0.1, .duplicate = 0.05, .reorder = 0.05},
          Link{.round_trip = 60ms, .down_kbit = 128}}) {
        Rig rig(depot_map("[rules]\nchests = 5"), 1);
        States states;
        rig.match().observe(&states);
        Rig::Player& ann = join_with(rig, "ann", full_bag(), link);
        std::set<std::uint64_t> seen;
        for (int round = 0; round < 50; ++round) {
            order(ann, Order::Verb::churn);
            rig.run_for(100ms);
            for (const auto chest : Scene<Depot>(ann.client()).all<Chest>()) {
                seen.insert(hash_of(chest->items));
            }
        }
        EXPECT_GT(seen.size(), 10U);
        EXPECT_TRUE(std::ranges::includes(states.hashes, seen));
        rig.run_for(5s);
        EXPECT_TRUE(bag_on_screen(ann) == bag_on_server(rig, ann));
        expect_same_chests(rig, ann);
        rig.match().observe(nullptr);
    }
}

TEST(LargeEntity, GetsThroughAQueueThatIsShorterThanItIsOrFarLonger) {
    const std::vector<std::tuple<double, Duration, int>> cases{
        {5000, 1ms, 1200}, {1000, 10ms, 1200}, {1000, 10ms, 256},
        {256, 50ms, 1200}, {128, 50ms, 1200},  {128, 50ms, 256},
        {64, 100ms, 256},  {32, 500ms, 1200},  {32, 2s, 1200}};
    for (const auto& [kbit, queue, packet_bytes] : cases) {
        for (const double loss : {0.0, 0.05}) {
            const std::string config =
                "connection.snapshot_bytes = " + std::to_string(packet_bytes) + "\n";
            SCOPED_TRACE(testing::Message() << kbit << " kbit, queue " << queue / 1ms
                                            << " ms, loss " << loss << ", " << config);
            Rig rig(depot_map(config + "[rules]\nchests = 3"), 1);
            const Link link{.round_trip = 100ms, .loss = loss, .down_kbit = kbit, .queue = queue};
            const Instant began = rig.now();
            Rig::Player& ann = join_with(rig, "ann", full_bag(), link);
            ASSERT_FALSE(HasFailure());
            EXPECT_LT(rig.now() - began, 5s);
            order(ann, Order::Verb::churn);
            rig.run_for(15s);
            EXPECT_TRUE(bag_on_screen(ann) == bag_on_server(rig, ann));
            expect_same_chests(rig, ann);
            EXPECT_FALSE(rig.match().roster()[ann.client().seat()].flagged);

            // All of them have become baselines, so nothing long is sent any more.
            std::size_t longest = 0;
            rig.network().tap = [&](const SimulatedNetwork::Packet& packet) {
                longest = std::max(longest, packet.to_server ? 0 : packet.bytes.size());
                return true;
            };
            rig.run_for(3s);
            rig.network().tap = {};
            EXPECT_LT(longest, 128U);
        }
    }
}

TEST(LargeEntity, ReachesSpectatorsAndClientsThatRunTheWholeGame) {
    for (const char* model : {"delta", "rollback"}) {
        Rig rig(depot_map(std::string("[rules]\nchests = 3\n[sync]\nmodel = '") + model + "'"), 1);
        Rig::Player& ann = join_with(rig, "ann", {}, {.round_trip = 40ms});
        Rig::Player& bob = join_with(rig, "bob", full_bag(), {.round_trip = 40ms});
        Rig::Player& watcher = rig.start_client(rig.spectator_ticket().to_text(), {.loss = 0.05});
        order(ann, Order::Verb::churn);
        rig.run_for(3s);
        EXPECT_TRUE(bag_on_screen(bob) == full_bag());
        expect_same_chests(rig, ann);
        expect_same_chests(rig, watcher);
    }
}

TEST(LargeEntity, ALuggageThatIsNotYetUnpackedSurvivesACheckpoint) {
    const HostedMap hosted = depot_map("empty_timeout_s = 0");
    Rig rig(hosted, 1);
    const Seat seat = join_with(rig, "ann", full_bag(), {}).client().seat();
    std::vector<std::uint8_t> saved(rig.match().checkpoint_room(Checkpoint::recovery));
    saved.resize(rig.match().save(Checkpoint::recovery, saved, rig.now()));

    // Other sizes, so that it goes through a migration.
    Match restored({.id = {1}, .hosted = depot_map("empty_timeout_s = 0\n[capacity]\nchest = 20")});
    ASSERT_FALSE(restored.restore(saved));
    EXPECT_TRUE(restored.was_migrated());
    EXPECT_EQ(restored.roster().luggage(seat).size(), 1601U);
    EXPECT_TRUE(
        std::ranges::equal(restored.roster().luggage(seat), rig.match().roster().luggage(seat)));
    EXPECT_TRUE((*WorldReader<Depot>(restored.world()).all<Porter>())->bag == full_bag());
}

TEST(LargeEntity, SplicesFromAServerThatMakesThemUpStayWithinTheRow) {
    const Projection& projection = game_type<Depot>().kinds[1].projection(Detail::everyone);
    const auto is_taken = [&](std::uint32_t list, std::uint32_t place, int count) {
        std::array<std::uint8_t, 64> bytes{};
        RecordBits bits(bytes.data());
        for (const BitCode code :
             {gamma_code(list), length_code(place), length_code(zigzag(count))}) {
            bits.put(code);
        }
        ByteReader in(Bytes(bytes.data(), bits.finish()));
        std::vector<Code> row = projection.defaults;
        decode_splices(projection, in, row.data());
        return in.finished();
    };
    EXPECT_TRUE(is_taken(1, 0, 200));
    EXPECT_TRUE(is_taken(1, 199, -1));
    EXPECT_FALSE(is_taken(2, 0, 1));
    EXPECT_FALSE(is_taken(1, 200, 1));
    EXPECT_FALSE(is_taken(1, 1, -200));
    EXPECT_FALSE(is_taken(1, UINT32_MAX, INT32_MIN));
}

TEST(Pieces, ArePutTogetherInAnyOrderAndOlderOrOddOnesAreRefused) {
    PieceAssembler pieces;
    EXPECT_TRUE(pieces.add(10, {0, 2, 0, bytes_of("old")}));
    EXPECT_TRUE(pieces.add(14, {2, 3, 2, bytes_of("c")}));
    EXPECT_FALSE(pieces.add(11, {1, 2, 1, bytes_of("old")}));
    EXPECT_FALSE(pieces.add(13, {1, 4, 1, bytes_of("b")}));
    EXPECT_FALSE(pieces.add(15, {3, 3, 3, bytes_of("d")}));
    EXPECT_FALSE(pieces.add(40, {0, 25, 0, bytes_of("d")}));
    EXPECT_TRUE(pieces.add(12, {0, 3, 0, bytes_of("a")}));
    EXPECT_FALSE(pieces.whole());
    EXPECT_TRUE(pieces.add(20, {1, 3, 8, bytes_of("b")}));
    EXPECT_EQ(text_of(*pieces.whole()), "abc");
}

struct Warehouse {
    List<Item, 1100> items;

    static void describe(Fields<Warehouse>& fields) { fields.add("items", &Warehouse::items); }
};

struct Shelves {
    std::array<List<std::uint8_t, 8>, 400> rows{};

    static void describe(Fields<Shelves>& fields) { fields.add("rows", &Shelves::rows); }
};

TEST(LargeEntity, OnePastALimitIsRefusedWithItsSizeAndTheLimit) {
    const EntityKind kind{.name = "big", .capacity = 1};
    EXPECT_DEATH(Kind(kind, layout_of<Warehouse>("big"), nullptr),
                 "it takes 8804 bytes, and the limit is 8184");
    EXPECT_DEATH(Kind(kind, layout_of<Shelves>("big"), nullptr),
                 "it may take [0-9]+ bytes in a snapshot, and the limit is 24576");
}

TEST(LargeEntity, ALuggagesListIsWrittenInBracketsOrByItsElements) {
    const auto read = [](const std::string& text) {
        const ConfigTable file = ConfigTable::parse(text, "data.toml");
        Cargo cargo;
        cargo.items.push_back({.type = 9});
        read_rules(file, game_type<Depot>().luggage.layout(), &cargo);
        file.reject_unknown_keys();
        return std::vector(cargo.items.begin(), cargo.items.end());
    };
    EXPECT_EQ(read("items = [{type = 1}, {count = 2}]"), (std::vector<Item>{{1}, {0, 2}}));
    EXPECT_EQ(read("items.1.wear = 3"), (std::vector<Item>{{9}, {0, 0, 3}}));
    EXPECT_EQ(read("items.size = 1\nitems.1.wear = 3"), (std::vector<Item>{{9}}));
    EXPECT_TRUE(read("items = []").empty());
    EXPECT_TRUE(mentions(failure_of([&] { read("items = [{},\n{tpye = 1}]"); }),
                         "data.toml:2: items.1.tpye"));
    std::string many = "items = [";
    for (int count = 0; count < 201; ++count) {
        many += "{},";
    }
    EXPECT_TRUE(mentions(failure_of([&] { read(many + "]"); }), "201 elements, and holds 200"));
}

TEST(Capacity, AnErrorNamesOnlyAKeyThatCanBeSet) {
    EXPECT_TRUE(mentions(failure_of([] { depot_map("[capacity]\nporter = 9"); }),
                         "sized by seat, with room for 1 each; change max_players"));
    EXPECT_TRUE(mentions(failure_of([] { depot_map("[rules]\nchests = 17"); }), "capacity.chest"));
}

}  // namespace
}  // namespace tactus::depot
