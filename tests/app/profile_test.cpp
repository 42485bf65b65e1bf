// Profiles from the simulator, from a recording, and from a match whose clients report.
#include <gtest/gtest.h>

#include <tactus/app/profile/recorded_match.hpp>
#include <tactus/app/profile/tables.hpp>
#include <tactus/app/simulator/rig_profiler.hpp>
#include <tactus/app/simulator/simulator.hpp>
#include <tactus/control/api/profile_json.hpp>

#include "control/failure.hpp"
#include "support/bundled_maps.hpp"
#include "support/planted_game.hpp"
#include "support/recorded.hpp"

namespace tactus::detail {
namespace {

using planted::planted_map;
using Direction = NetcodeProfile::Direction;
using Traffic = NetcodeProfile::Traffic;
using Misprediction = NetcodeProfile::Misprediction;

const Link clean_link{.round_trip = 80ms};
const Link foul_link{.round_trip = 80ms, .jitter = 20ms, .loss = 0.15, .loss_burst = 3};

/// What the planted gust does between two snapshots.
constexpr double gust_in_a_tick = 3.0 / 64;

double bytes_in(const NetcodeProfile& profile, Direction direction) {
    double bytes = 0;
    for (const Traffic& row : profile.traffic) {
        bytes += row.direction == direction ? row.bytes : 0;
    }
    return bytes;
}

Traffic row_in(const NetcodeProfile& profile, std::string_view name, std::string_view field = "",
               Direction direction = Direction::down) {
    const auto found = std::ranges::find_if(profile.traffic, [&](const Traffic& row) {
        return row.name == name && row.field == field && row.direction == direction;
    });
    return found != profile.traffic.end() ? *found : Traffic{};
}

std::vector<Misprediction> predicted_in(const NetcodeProfile& profile) {
    std::vector<Misprediction> rows;
    std::ranges::copy_if(profile.mispredictions, std::back_inserter(rows),
                         [](const Misprediction& row) { return row.is_predicted; });
    return rows;
}

void expect_the_gust(const NetcodeProfile& profile, std::size_t players, std::int64_t from_step) {
    const std::vector<Misprediction> rows = predicted_in(profile);
    ASSERT_EQ(rows.size(), players);
    for (const Misprediction& row : rows) {
        EXPECT_EQ(row.kind, "walker");
        EXPECT_EQ(row.field, "position");
        EXPECT_EQ(row.entity, row.seat.index);
        EXPECT_GT(row.count, 15U);
        EXPECT_NEAR(row.mean_size, gust_in_a_tick, 0.003);
        EXPECT_NEAR(row.max_size, gust_in_a_tick, 1.01 / 64);
        EXPECT_GE(row.first_step.number, from_step);
        EXPECT_LE(row.first_step.number, from_step + 3);
    }
}

/// A match that is profiled from its start, with the data packets' bytes as the network saw them.
struct ProfiledRig {
    ProfiledRig(const HostedMap& hosted, int players, const Link& link) : rig(hosted, 1) {
        rig.network().tap = [this](const SimulatedNetwork::Packet& packet) {
            sent_down += is_type(packet.bytes, PacketType::server_data) ? packet.bytes.size() : 0;
            packets_down += is_type(packet.bytes, PacketType::server_data) ? 1 : 0;
            sent_up += is_type(packet.bytes, PacketType::client_data) ? packet.bytes.size() : 0;
            return true;
        };
        rig.network().arrival_tap = [this](const SimulatedNetwork::Packet& packet) {
            arrived_up += is_type(packet.bytes, PacketType::client_data) ? packet.bytes.size() : 0;
        };
        for (int player = 0; player < players; ++player) {
            rig.join(link);
        }
    }

    NetcodeProfile play(Duration length) {
        for (const Instant end = rig.now() + length; rig.now() < end; rig.advance()) {
            profiler.watch(rig.match());
            profiler.watch_clients();
        }
        // It opens the packets that are waiting for a tick.
        rig.shard().find(rig.match().plan().id);
        return profiler.describe();
    }

    Rig rig;
    RigProfiler profiler{rig};
    std::size_t sent_down = 0;
    std::size_t packets_down = 0;
    std::size_t sent_up = 0;
    std::size_t arrived_up = 0;
};

/// As the API starts one.
std::shared_ptr<MatchProfiler> ask_clients(Rig& rig, Duration length, std::uint32_t number = 7) {
    auto profiler = std::make_shared<MatchProfiler>(rig.match().plan().hosted.map,
                                                    MatchProfiler::Plan{length, number});
    std::shared_ptr<MatchProfiler> given = profiler;
    rig.match().start_profile(given, rig.now());
    return profiler;
}

TEST(ProfiledBytes, AddUpToWhatTheNetworkCarriedInEachGameAndModel) {
    for (const HostedMap& hosted :
         {bundled_map("arena"), bundled_map("arena-lean"), bundled_map("realm"),
          bundled_map("duel"), planted_map("rules.items = 300\nsync.model = 'snapshot'")}) {
        SCOPED_TRACE(hosted.map->game().name);
        ProfiledRig match(hosted, 2, foul_link);
        const NetcodeProfile profile = match.play(3s);
        EXPECT_EQ(bytes_in(profile, Direction::down), match.sent_down);
        EXPECT_EQ(bytes_in(profile, Direction::up), match.arrived_up);
        EXPECT_EQ(profile.packets_down, match.packets_down);
        EXPECT_GT(profile.player_seconds, 1);
        // What cannot be read is charged here too, so this shows that all the rest was read.
        EXPECT_LT(row_in(profile, "frame headers").bytes, 12 * profile.packets_down);
        EXPECT_EQ(row_in(profile, "unplaced stream").bytes, 0);
    }
}

TEST(ProfiledBytes, AreTheSameAtBothEndsOfACleanLink) {
    ProfiledRig match(planted_map("rules.items = 300"), 1, {});
    Client& client = match.rig.player(0).client();
    client.set_profiling(true);
    match.play(3s);
    match.rig.stalled_until = Instant::max();
    match.rig.run_for(50ms);
    const NetcodeProfile at_client = client.profile();
    EXPECT_EQ(bytes_in(at_client, Direction::down), match.sent_down);
    EXPECT_EQ(bytes_in(at_client, Direction::up), match.sent_up);
    for (const Traffic& row : match.profiler.describe().traffic) {
        if (row.direction == Direction::down) {
            EXPECT_EQ(row_in(at_client, row.name, row.field).bytes, row.bytes) << row.name;
        }
    }
}

TEST(ProfiledBytes, NameTheWastefulFieldAtItsSizeOnTheWire) {
    const NetcodeProfile profile = ProfiledRig(planted_map(), 3, clean_link).play(4s);
    const auto heaviest =
        std::ranges::find(profile.traffic, NetcodeProfile::Category::entity, &Traffic::category);
    EXPECT_EQ(heaviest->name, "walker");
    EXPECT_EQ(heaviest->field, "noise");
    // Three walkers in each of 20 snapshots a second. A change of 32 random bits takes about 30,
    // with 10 or 12 for its length and 2 or more for its place.
    EXPECT_NEAR(heaviest->count / profile.player_seconds, 60, 4);
    EXPECT_NEAR(8 * heaviest->bytes / heaviest->count, 45, 3);
    EXPECT_EQ(row_in(profile, "walker", "secret").bytes, 0);

    const Traffic east = row_in(profile, "input", "east", Direction::up);
    EXPECT_EQ(8 * east.bytes, 5 * east.count);
    EXPECT_EQ(row_in(profile, "input", "(view)", Direction::up).bytes, 4 * east.count);
}

TEST(ProfiledBytes, CountAMessageOnceAndChargeItForEachTimeItIsSent) {
    ProfiledRig match(planted_map(), 1, clean_link);
    std::array<std::uint64_t, 2> heard{};
    match.rig.player(0).on_event = [&](const AnyEvent& event) { ++heard[event.type]; };
    const NetcodeProfile profile = match.play(5400ms);
    const Traffic chimes = row_in(profile, "chime");
    EXPECT_NEAR(chimes.count, heard[0], 1);
    EXPECT_GE(chimes.bytes, 2 * 6 * chimes.count);
    EXPECT_EQ(std::fmod(chimes.bytes, 6), 0);

    const Traffic pings = row_in(profile, "ping");
    EXPECT_GT(pings.count, 0U);
    EXPECT_EQ(pings.bytes, 3 * pings.count);
    EXPECT_NEAR(row_in(profile, "ping", "", Direction::up).count, pings.count, 1);
}

TEST(ProfiledBytes, RollAListUpUnderItsNameThoughItGoesInPieces) {
    ProfiledRig match(planted_map("rules.items = 300"), 1, {});
    const NetcodeProfile joined = match.play(1200ms);
    EXPECT_GT(row_in(joined, "bag", "items").bytes, 300 * 4);
    EXPECT_EQ(row_in(joined, "spare pieces").bytes, 0);

    // Twice a second its first element goes to the end.
    const Traffic later = row_in(match.play(2s), "bag", "items");
    const auto changes = later.count - row_in(joined, "bag", "items").count;
    EXPECT_GE(changes, 4U);
    EXPECT_NEAR((later.bytes - row_in(joined, "bag", "items").bytes) / changes, 9, 3);
}

TEST(ProfiledBytes, FindTheMessagesOfAStreamThatIsUnderWay) {
    ProfiledRig match(planted_map(), 2, foul_link);
    match.rig.run_for(2520ms);
    match.sent_down = 0;
    const NetcodeProfile profile = match.play(4s);
    EXPECT_EQ(bytes_in(profile, Direction::down), match.sent_down);
    EXPECT_NEAR(row_in(profile, "chime").count, 2 * 8, 2);
}

TEST(Mispredictions, AreNoneWhereTheRulesAgreeAndTheLinkIsClean) {
    const NetcodeProfile profile = ProfiledRig(planted_map(), 2, clean_link).play(3s);
    EXPECT_TRUE(predicted_in(profile).empty());
    ASSERT_EQ(profile.mispredictions.size(), 2U);
    EXPECT_EQ(profile.mispredictions[0].field, "noise");
}

TEST(Mispredictions, NameTheEntityAndFieldWithTheSizeAndFirstStepWhateverThePing) {
    for (const Duration round_trip : {20ms, 200ms}) {
        ProfiledRig match(planted_map("rules.gust_at = 150"), 2, {.round_trip = round_trip});
        expect_the_gust(match.play(4s), 2, 150);
    }
}

TEST(Mispredictions, IncludeThoseThatLostInputsCause) {
    ProfiledRig match(planted_map(), 1, clean_link);
    EXPECT_TRUE(predicted_in(match.play(2s)).empty());
    match.rig.network().link(0).hold_uplink_until = match.rig.now() + 400ms;
    const std::vector<Misprediction> rows = predicted_in(match.play(1s));
    ASSERT_EQ(rows.size(), 1U);
    EXPECT_EQ(rows[0].field, "position");
    EXPECT_NEAR(rows[0].first_step.number, 125, 10);
}

TEST(Mispredictions, UnderRollbackAreWhatTheOtherPlayersInputsChanged) {
    ProfiledRig match(planted_map("sync.model = 'rollback'"), 2, {.round_trip = 120ms});
    const NetcodeProfile profile = match.play(3s);
    for (const Seat seat : {seat_at(0), seat_at(1)}) {
        const auto most = std::ranges::find(profile.mispredictions, seat, &Misprediction::seat);
        ASSERT_NE(most, profile.mispredictions.end());
        EXPECT_EQ(most->field, "position");
        EXPECT_EQ(most->entity, 1 - seat.index);
        EXPECT_GT(most->count, 10U);
    }
}

TEST(LiveProfile, HasWhatTheClientsReportAndStopsByItself) {
    Rig rig(planted_map("rules.gust_at = 150"), 1);
    rig.join(clean_link);
    rig.join(clean_link);
    rig.run_for(1500ms);
    const std::uint64_t before = rig.metrics().play.bytes_sent.value();
    const std::shared_ptr<MatchProfiler> profiler = ask_clients(rig, 3s);
    ASSERT_TRUE(rig.run_until([&] { return !rig.match().is_profiled(); }, 3100ms));
    const NetcodeProfile profile = profiler->results().describe();
    EXPECT_EQ(bytes_in(profile, Direction::down), rig.metrics().play.bytes_sent.value() - before);
    EXPECT_EQ(profiler->results().players_reporting(), 2);
    expect_the_gust(profile, 2, 150);

    rig.run_for(1s);
    EXPECT_EQ(profiler->results().describe().packets_down, profile.packets_down);

    // The clients count from zero for the next.
    const std::int64_t step = rig.match().world().step().number;
    const std::shared_ptr<MatchProfiler> next = ask_clients(rig, 1s, 8);
    rig.run_for(1s);
    EXPECT_GT(predicted_in(next->results().describe()).at(0).first_step.number, step);
}

TEST(LiveProfile, LosesNoCountToALostReport) {
    Rig rig(planted_map("rules.gust_at = 150"), 1);
    Client& client = rig.join(clean_link).client();
    rig.run_for(1500ms);
    client.set_profiling(true);
    const std::shared_ptr<MatchProfiler> profiler = ask_clients(rig, 1min);
    rig.run_for(1s);
    rig.network().link(0).loss = 0.3;
    rig.run_for(2s);
    rig.network().link(0).loss = 0;
    rig.run_for(1s);
    EXPECT_NEAR(predicted_in(profiler->results().describe()).at(0).count,
                predicted_in(client.profile()).at(0).count, 8);
}

TEST(LiveProfile, TakesNoRowThatNoHonestClientCouldSend) {
    const HostedMap hosted = planted_map();
    const auto is_taken = [&](const MispredictionRow& row) {
        std::array<std::uint8_t, 64> buffer;
        ByteWriter out(buffer);
        row.write(out);
        ByteReader in(out.written());
        return MispredictionRow::read(in, *hosted.map).has_value();
    };
    EXPECT_TRUE(is_taken({.field = {0, 5}, .count = 1}));
    EXPECT_FALSE(is_taken({.field = {0, 8}, .count = 1}));
    EXPECT_FALSE(is_taken({.field = {1, 5}, .count = 1}));
    EXPECT_FALSE(is_taken({.field = {9, 0}, .slot = 60'000, .count = 1}));
    EXPECT_FALSE(is_taken({.first_step = {-1}, .count = 1}));
    EXPECT_FALSE(is_taken({.count = 1, .total_size = NAN}));
    EXPECT_FALSE(is_taken({.count = 1, .max_size = INFINITY}));
}

TEST(RecordedProfile, AgreesWithThatOfTheMatchAsItWasPlayed) {
    const HostedMap hosted = planted_map("rules.gust_at = 150");
    RecordedRig recorded(hosted);
    RigProfiler profiler(recorded.rig);
    profiler.watch(recorded.rig.match());
    recorded.rig.join(clean_link);
    recorded.play(1);
    Rig::Player& visitor = recorded.rig.join(clean_link);
    recorded.play(3);
    visitor.client().leave(visitor, visitor.local_time());
    const Recording recording("planted", recorded.play(2).finish());

    const NetcodeProfile played = profiler.describe();
    const NetcodeProfile replayed = profile_recording(recording, hosted, clean_link.round_trip);
    expect_the_gust(replayed, 2, 150);
    // Each of the two clients connects a little before its player did, and stays as long.
    EXPECT_GE(replayed.player_seconds, played.player_seconds);
    EXPECT_LE(replayed.player_seconds, played.player_seconds + 2 * 0.7);
    for (const auto& [name, field] : {std::pair{"walker", "noise"}, {"walker", "position"}}) {
        EXPECT_NEAR(row_in(replayed, name, field).bytes / row_in(played, name, field).bytes, 1,
                    0.1);
    }
    EXPECT_NEAR(row_in(replayed, "chime").count, row_in(played, "chime").count, 1);
    EXPECT_NEAR(row_in(replayed, "ping", "", Direction::up).count,
                row_in(played, "ping", "", Direction::up).count, 1);
}

TEST(RecordedProfile, ShowsTheGuessesOfARollbackClient) {
    const HostedMap hosted = planted_map("sync.model = 'rollback'");
    const Recording recording("planted", RecordedRig(hosted).with_bots(2).play(3).finish());
    const NetcodeProfile profile = profile_recording(recording, hosted, 120ms);
    EXPECT_GT(row_in(profile, "feed").bytes, 0);
    const Misprediction most = predicted_in(profile).at(0);
    EXPECT_EQ(most.field, "position");
    EXPECT_EQ(most.entity, 1 - most.seat.index);
}

TEST(SimulatedProfile, ChangesNothingInTheRunAndReadsAsTables) {
    const Scenario scenario{
        .hosted = planted_map("rules.gust_at = 150"), .players = 2, .length = 4s};
    NetcodeProfile profile;
    const auto keep = [&](const NetcodeProfile& found) { profile = found; };
    EXPECT_EQ(simulate(scenario, {.on_profiled = keep}).to_json(), simulate(scenario).to_json());

    const Json json = profile_json(profile);
    EXPECT_EQ(json["kinds"][0]["kind"], "walker");
    EXPECT_EQ(json["mispredicted_fields"][0]["count"],
              profile.mispredictions[0].count + profile.mispredictions[1].count);
    const std::string tables = profile_tables(json);
    EXPECT_TRUE(mentions(tables, "bits each\n  walker.noise "));
    EXPECT_TRUE(mentions(tables, "first seat\n  walker.position "));
    EXPECT_TRUE(mentions(tables, "\n  walker 1, position "));
    EXPECT_TRUE(mentions(profile_tables(profile_json({})), "nobody played"));
}

}  // namespace
}  // namespace tactus::detail
