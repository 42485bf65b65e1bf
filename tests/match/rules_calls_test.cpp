// Why a player left, and a game's kicks, log lines and closing of its match.
#include <tactus/replay/replayer.hpp>

#include "match/depot_match.hpp"
#include "support/recorded.hpp"

namespace tactus::depot {
namespace {

using Reason = Seat::LeaveReason;

std::vector<Reason> reasons_in(const World& world) {
    const auto& reasons = (*WorldReader<Depot>(world).all<Ledger>())->reasons;
    return {reasons.begin(), reasons.end()};
}

std::unique_ptr<Match> restored_copy(Rig& rig) {
    std::vector<std::uint8_t> saved(rig.match().checkpoint_room(Checkpoint::recovery));
    saved.resize(rig.match().save(Checkpoint::recovery, saved, rig.now()));
    auto copy = std::make_unique<Match>(rig.match().plan());
    EXPECT_FALSE(copy->restore(saved));
    return copy;
}

TEST(Leave, IsToldWhyAndAReplayIsToldTheSame) {
    RecordedRig recorded(depot_map(
        "[connection]\ntimeout_s = 1\nseat_hold_s = 1\n[interest]\neliminated = 'leave'"));
    Rig& rig = recorded.rig;
    const auto join = [&](std::string_view name) -> Rig::Player& {
        return join_with(rig, name, full_bag(), {.round_trip = 20ms});
    };
    Rig::Player& leaver = join("leaver");
    leaver.client().leave(leaver, leaver.local_time());
    recorded.play(1);
    join("sleeper").frozen_until = Instant::max();
    recorded.play(3);
    order(join("cheat"), Order::Verb::kick);
    recorded.play(1);
    order(join("loser"), Order::Verb::eliminate);
    recorded.play(3);
    rig.match().seats().release(join("banned").client().seat(), DisconnectReason::kicked,
                                rig.now());
    recorded.play(1);
    rig.match().seats().depart(join("tourist").client().seat(), rig.now() + 1s, rig.now());
    recorded.play(1);

    const std::vector expected{Reason::left,       Reason::timed_out, Reason::kicked,
                               Reason::eliminated, Reason::kicked,    Reason::travelled};
    EXPECT_EQ(reasons_in(rig.match().world()), expected);
    const Recording recording("depot", recorded.finish());
    Replayer replayer(recording, game_type<Depot>());
    while (replayer.advance()) {
    }
    EXPECT_FALSE(replayer.mismatch());
    EXPECT_EQ(reasons_in(replayer.world()), expected);
}

TEST(Leave, IsToldWhyEvenIfTheSeatIsGivenOutAgainFirst) {
    Rig rig(depot_map(), 1);
    const Seat seat = join_with(rig, "ann", {}, {}).client().seat();
    for (const char* name : {"b", "c", "d"}) {
        rig.ticket_for({name});
    }
    rig.match().seats().release(seat, DisconnectReason::kicked, rig.now());
    rig.ticket_for({"next"});
    ASSERT_EQ(rig.match().roster().find("next"), seat);
    rig.run_for(200ms);
    EXPECT_EQ(reasons_in(rig.match().world()), std::vector{Reason::kicked});
}

TEST(Leave, OfABotSaysThatItIsNotNeeded) {
    Rig rig({.id = {1}, .hosted = depot_map(), .endless = true, .fill_to = 4});
    rig.run_for(200ms);
    join_with(rig, "ann", {}, {});
    EXPECT_EQ(reasons_in(rig.match().world()), std::vector{Reason::not_needed});
}

TEST(Kick, ComesAfterItsDelayAndTheEventThatExplainsItAndEndsTheTicket) {
    Rig rig(depot_map(), 1);
    Rig::Player& ann = join_with(rig, "ann", {}, {.round_trip = 40ms});
    const Seat seat = ann.client().seat();
    int warnings = 0;
    ann.on_event = [&](const AnyEvent& event) {
        warnings += Event<Depot>(event).as<Warned>() ? 1 : 0;
    };
    order(ann, Order::Verb::kick, 1);
    rig.run_for(800ms);
    EXPECT_EQ(warnings, 1);
    EXPECT_EQ(ann.client().state(), ClientState::playing);
    EXPECT_TRUE(restored_copy(rig)->roster()[seat].kicked);

    // A second kick does not put the first off.
    order(ann, Order::Verb::kick, 100);
    rig.run_for(600ms);
    EXPECT_EQ(ann.client().reason(), DisconnectReason::kicked);
    ann.restart();
    rig.run_for(500ms);
    EXPECT_EQ(ann.client().state(), ClientState::closed);
    EXPECT_EQ(ann.client().reason(), DisconnectReason::kicked);
}

TEST(Joinable, IsTheGamesToSetAndLastsThroughACheckpoint) {
    Rig rig(depot_map(), 1);
    Rig::Player& ann = join_with(rig, "ann", {}, {});
    EXPECT_TRUE(rig.match().is_joinable());
    order(ann, Order::Verb::close);
    rig.run_for(300ms);
    EXPECT_FALSE(rig.match().is_joinable());
    EXPECT_FALSE(restored_copy(rig)->is_joinable());
    order(ann, Order::Verb::open);
    rig.run_for(300ms);
    EXPECT_TRUE(rig.match().is_joinable());
}

TEST(GameLog, HasEachLineOnceAndCountsThoseThatItDrops) {
    Rig rig(depot_map("[sync]\nmodel = 'rollback'"), 1);
    std::vector<Notice> lines;
    rig.on_notice = [&](const Notice& notice) {
        if (notice.kind == Notice::Kind::logged) {
            lines.push_back(notice);
        }
    };
    Rig::Player& ann = join_with(rig, "ann", {}, {.round_trip = 100ms});
    order(ann, Order::Verb::log, 250);
    rig.run_for(1s);
    order(ann, Order::Verb::log, 1);
    rig.run_for(1s);
    ASSERT_EQ(lines.size(), 1U + max_game_log_burst + 1U);
    EXPECT_EQ(lines[0].line.view(), "opened with 0 chests");
    EXPECT_EQ(lines[2].line.view(), "seat 0 line 1\n");
    EXPECT_EQ(lines.back().lines_dropped, 250U - max_game_log_burst);
}

TEST(GameLog, PutsEachSortOfValueIntoWordsAndCutsBetweenCharacters) {
    const auto text = [](std::string_view format, const auto&... values) {
        const std::array<LogValue, sizeof...(values)> erased{log_value(values)...};
        return std::string(LogLine{format, erased}.text().view());
    };
    EXPECT_EQ(text("{} {} {} {}", -3, UINT64_MAX, true, 0.5F), "-3 18446744073709551615 true 0.5");
    EXPECT_EQ(text("{}|{}|{}", Fixed{1.25}, Angle::degrees(90), Vec3{1, 2, 3}),
              "1.25|90|(1, 2, 3)");
    EXPECT_EQ(text("{} {} {} {}", Seat{}, EntityId{3, 4}, Step{9}, Order::Verb::wear),
              "nobody 3:4 9 2");
    EXPECT_EQ(text("{} and {}", Text<8>{"{} %s"}, "it"), "{} %s and it");
    EXPECT_EQ(text("{} {}", 1), "1 {}");
    EXPECT_EQ(text("gold", 1, 2), "gold 1 2");
    EXPECT_EQ(text("{}{}", std::string(199, 'a'), "é"), std::string(199, 'a'));
}

}  // namespace
}  // namespace tactus::depot
