// What the bundled games tell a studio's backend and take from it, and their checkpoints.
#include <iterator>
#include <map>

#include <gtest/gtest.h>

#include <tactus/app/simulator/rig.hpp>

#include "support/bundled_maps.hpp"

namespace tactus::detail {
namespace {

using Entry = JournalEntry::Kind;

class Kept {
public:
    explicit Kept(const HostedMap& hosted, int players)
        : rig({.id = {1}, .hosted = hosted, .seed = 1, .keeps_journal = true}) {
        for (int count = 0; count < players; ++count) {
            rig.join({.round_trip = 40ms});
        }
    }

    void run_and_drain(int seconds) {
        for (; seconds > 0; --seconds) {
            rig.run_for(1s);
            drain();
        }
    }

    void drain() {
        const Bytes bytes = rig.match().journal().bytes();
        ByteReader in(taken_.emplace_back(bytes.begin(), bytes.end()));
        rig.match().journal().clear();
        while (const std::optional<JournalEntry> entry = JournalEntry::read(in)) {
            entries.push_back(*entry);
        }
        EXPECT_TRUE(in.finished());
    }

    template <class T>
    bool instruct(const T& instruction) {
        std::array<std::uint8_t, 64> buffer{};
        ByteWriter out(buffer);
        encode_message(game().instructions, 0, &instruction, out);
        return rig.match().inputs().instruct(out.written());
    }

    std::vector<JournalEntry> of_kind(Entry kind) const {
        std::vector<JournalEntry> found;
        std::ranges::copy_if(entries, std::back_inserter(found),
                             [&](const JournalEntry& entry) { return entry.kind == kind; });
        return found;
    }

    const GameType& game() { return rig.match().map().game(); }

    Rig rig;
    std::vector<JournalEntry> entries;

private:
    std::deque<std::vector<std::uint8_t>> taken_;
};

template <class T>
T fields_of(const JournalEntry& entry, const MessageType& type) {
    T fields;
    ByteReader in(entry.fields);
    type.decode(in, &fields);
    EXPECT_TRUE(in.finished());
    return fields;
}

TEST(Journal, TheHistoryOfAnArenaAddsUpToItsOutcome) {
    Kept kept(bundled_map("arena", "[history]\nshots = true"), 12);
    kept.run_and_drain(1);
    EXPECT_TRUE(kept.instruct(arena::SetTimeLeft{15}));
    kept.run_and_drain(18);

    ASSERT_EQ(kept.entries.back().kind, Entry::ended);
    EXPECT_EQ(kept.entries.back().sequence, kept.entries.size());
    EXPECT_EQ(kept.of_kind(Entry::joined).size(), 12U);
    EXPECT_EQ(kept.of_kind(Entry::left).size(), 12U);
    EXPECT_GT(kept.of_kind(Entry::left).back().last_acknowledged, Step{1000});
    EXPECT_EQ(kept.of_kind(Entry::shot).size(), kept.rig.metrics().play.shots.value());

    const Step finished =
        (*WorldReader<arena::Arena>(kept.rig.match().world()).all<arena::Round>())->ends_at;
    std::map<std::string_view, int> kills;
    for (const JournalEntry& event : kept.of_kind(Entry::event)) {
        if (kept.game().events[event.type].layout().name == "death" && event.step <= finished) {
            ++kills[event.actor_name];
        }
    }
    const auto outcome = fields_of<arena::Outcome>(kept.entries.back(), kept.game().outcome);
    ASSERT_EQ(outcome.standings.size(), 12U);
    EXPECT_GT(outcome.standings[0].kills, 0);
    EXPECT_EQ(outcome.standings[0].seat, outcome.winner);
    for (const arena::Standing& standing : outcome.standings) {
        EXPECT_EQ(standing.kills, kills[standing.name.view()]);
    }
}

TEST(Journal, HistoryThatNobodyTakesIsDroppedAndCountedAndPlayGoesOn) {
    Kept kept(bundled_map("arena", "max_players = 4\n[history]\nshots = true"), 4);
    const Counter& dropped = kept.rig.metrics().play.history_dropped;
    EXPECT_TRUE(kept.rig.run_until([&] { return dropped.value() > 0; }, 120s));
    EXPECT_EQ(kept.rig.metrics().play.steps_skipped.value(), 0U);
    kept.rig.match().end(DisconnectReason::match_ended, kept.rig.now());
    kept.drain();
    EXPECT_EQ(kept.entries.back().kind, Entry::ended);
}

TEST(Journal, TheMatchWaitsRatherThanLoseAnOutboxMessage) {
    Kept kept(bundled_map("hub", "max_players = 1\n[level]\nmarkers = []"), 1);
    kept.rig.player(0).control = [](Client&) {};
    kept.rig.run_for(1s);
    const Scene<realm::Realm> scene(kept.rig.player(0).client());
    int granted = 0;
    while (kept.rig.metrics().play.steps_skipped.value() == 0 && granted < 10'000) {
        granted += kept.instruct(realm::Grant{{0}, 1}) ? 1 : 0;
        scene.send(realm::Bank{});
        kept.rig.run_for(20ms);
    }
    kept.rig.run_for(100ms);
    const Step waiting_at = kept.rig.match().world().step();
    kept.rig.run_for(1s);
    EXPECT_EQ(kept.rig.match().world().step(), waiting_at);

    kept.run_and_drain(3);
    scene.send(realm::Bank{});
    kept.run_and_drain(1);
    int banked = 0;
    for (const JournalEntry& message : kept.of_kind(Entry::message)) {
        EXPECT_EQ(message.actor_name, "player-0");
        banked += fields_of<realm::Banked>(message, kept.game().outbox[message.type]).gold;
    }
    EXPECT_EQ(banked, granted);
}

TEST(Instructions, PastTheLimitAreRefusedAndTheRestRunOneAStep) {
    Kept kept(bundled_map("hub", "max_players = 1\n[level]\nmarkers = []"), 1);
    kept.rig.player(0).control = [](Client&) {};
    kept.rig.run_for(1s);
    int taken = 0;
    while (kept.instruct(realm::Grant{{0}, 1})) {
        ++taken;
    }
    const WorldReader<realm::Realm> world(kept.rig.match().world());
    const Step began = world.now();
    kept.rig.run_for(1s);
    EXPECT_EQ((*world.all<realm::Hero>())->belongings.gold, world.now() - began);
    kept.rig.run_for(10s);
    EXPECT_EQ((*world.all<realm::Hero>())->belongings.gold, taken);
}

class Checkpoints : public testing::TestWithParam<const char*> {};

TEST_P(Checkpoints, SaveAllThatTheMatchHolds) {
    const HostedMap hosted = bundled_map(GetParam());
    Kept kept(hosted, 8);
    kept.run_and_drain(5);
    const Match& match = kept.rig.match();
    std::vector<std::uint8_t> saved(match.checkpoint_room(Checkpoint::move));
    saved.resize(match.save(Checkpoint::move, saved, kept.rig.now()));

    Match copy({.hosted = hosted, .keeps_journal = true});
    ASSERT_FALSE(copy.restore(saved));
    EXPECT_EQ(copy.world().hash(), match.world().hash());
    std::vector<std::uint8_t> again(copy.checkpoint_room(Checkpoint::move));
    again.resize(copy.save(Checkpoint::move, again, {}));
    EXPECT_TRUE(again == saved);
}

INSTANTIATE_TEST_SUITE_P(, Checkpoints, testing::Values("arena", "realm"));

}  // namespace
}  // namespace tactus::detail
