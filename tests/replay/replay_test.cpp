// Running recordings again: verifying, seeking, comparing, the chain and forks.
#include <gtest/gtest.h>

#include <tactus/replay/comparison.hpp>
#include <tactus/replay/fork.hpp>
#include <tactus/replay/replayer.hpp>

#include "control/failure.hpp"
#include "support/bundled_maps.hpp"
#include "support/recorded.hpp"

namespace tactus::detail {
namespace {

const GameType& duel_game = game_type<duel::Duel>();

std::string mismatch_in(const Recording& recording) {
    Replayer replayer(recording, recording.game_among(bundled_games()));
    while (replayer.advance()) {
    }
    return replayer.mismatch() ? replayer.mismatch()->text() : "";
}

/// As a dishonest host could: every block is changed at will, and signed.
Recording rewritten(const Recording& honest, const auto& change) {
    const SigningKey key(Key{7});
    std::optional<RecordingWriter> writer;
    for (const Recording::Block& block : honest.blocks()) {
        std::string body =
            block.is_checkpoint ? *honest.unpack(block).bytes : std::string(text_of(block.body));
        change(block, body);
        const RecordingSection section{block.is_checkpoint ? RecordingSection::Kind::checkpoint
                                                           : RecordingSection::Kind::steps,
                                       block.step, bytes_of(body)};
        if (writer) {
            writer->add(section);
        } else {
            writer.emplace(honest.title(), key, section);
        }
    }
    return {"forged", writer->take()};
}

HostedMap meteor_shower() {
    return bundled_map("realm", "max_players = 4\n[rules]\nmeteor_one_in = 1");
}

class EveryBundledGame : public testing::TestWithParam<std::string> {};

TEST_P(EveryBundledGame, ReplaysToTheWorldThatWasPlayedWithPlayersComingAndGoing) {
    RecordedRig played(bundled_map(GetParam(), "max_players = 4"));
    played.with_bots(3).play(6);
    played.rig.match().seats().release(seat_at(1), DisconnectReason::kicked, played.rig.now());
    played.rig.player(0).restart();
    played.with_bots(1).play(6);
    const Recording recording("a", played.finish());

    Replayer replayer(recording, recording.game_among(bundled_games()));
    while (replayer.advance()) {
    }
    EXPECT_FALSE(replayer.mismatch()) << replayer.mismatch()->text();
    EXPECT_EQ(replayer.world().hash(), played.rig.match().world().hash());
    EXPECT_EQ(replayer.hashes_checked(), 12 + 1 + 2);  // One second is parted by a checkpoint.
    EXPECT_EQ(recording.links().back().digest, played.rig.match().recorder().chain().head);
}

TEST_P(EveryBundledGame, SeeksByWayOfACheckpointToWhatPlayingGives) {
    const Recording recording(
        "a",
        RecordedRig(bundled_map(GetParam(), "max_players = 4")).with_bots(4).play(13).finish());
    Replayer played(recording, recording.game_among(bundled_games()));
    const Step goal = recording.last_step() - 7;
    while (played.world().step() < goal && played.advance()) {
    }
    Replayer sought(recording, recording.game_among(bundled_games()));
    sought.seek(goal);
    EXPECT_EQ(sought.world().hash(), played.world().hash());
    EXPECT_LE(sought.hashes_checked(), 3);
}

INSTANTIATE_TEST_SUITE_P(Of, EveryBundledGame, testing::Values("arena", "realm", "duel"),
                         [](const auto& test) { return test.param; });

/// Changes the match's world or its frame, behind the recorder's back or before it.
struct Meddler final : MatchObserver {
    void before_step(StepInput& step_input) override {
        if (step_input.step() == Step{200}) {
            meddle(step_input);
        }
    }
    std::function<void(StepInput&)> meddle;
};

TEST(Replay, ComparisonNamesTheStepEntityAndFieldAndTheInputThatLedThere) {
    const auto record = [](std::int8_t walk) {
        RecordedRig played(bundled_map("duel"));
        played.rig.join({}).control = [](Client&) {};
        Meddler meddler;
        meddler.meddle = [&](StepInput& step_input) {
            static_cast<duel::Input*>(step_input.input(seat_at(0)))->walk = walk;
        };
        played.rig.match().observe(&meddler);
        return Recording("a", played.play(5).finish());
    };
    EXPECT_FALSE(compare(record(0), record(0), duel_game).divergence);

    const Comparison found = compare(record(0), record(1), duel_game);
    ASSERT_TRUE(found.divergence);
    EXPECT_EQ(found.divergence->step, Step{200});
    EXPECT_EQ(found.divergence->difference.kind, "fighter");
    EXPECT_EQ(found.divergence->difference.field, "position.x");
    EXPECT_TRUE(mentions(found.cause, "walk"));
}

TEST(Replay, AHostThatChangesTheWorldByHandIsFoundOutThoughItSignedTheFile) {
    RecordedRig played(bundled_map("duel"));
    played.rig.join({}).control = [](Client&) {};
    Meddler meddler;
    meddler.meddle = [&](StepInput&) {
        auto& world = const_cast<World&>(played.rig.match().world());
        const int slot = world.seat(seat_at(0)).avatar.slot;
        for (const LeafField& leaf : world.map().pool_of_slot(slot).kind->layout().leaves) {
            if (leaf.path == "wins") {
                leaf.set(world.stored(slot), 1);
            }
        }
    };
    played.rig.match().observe(&meddler);
    const std::string mismatch = mismatch_in({"a", played.play(5).finish()});
    EXPECT_TRUE(mentions(mismatch, "the world's hash differs"));
    EXPECT_TRUE(mentions(mismatch, "wins: 1 against 0"));
}

TEST(Chain, SeedsTheMeteorAndHoldsItAsALandmark) {
    const auto first_meteor = [](std::uint64_t seed) {
        const Recording recording(
            "a", RecordedRig(meteor_shower(), seed).with_bots(1).play(21).finish());
        EXPECT_EQ(mismatch_in(recording), "");
        std::vector<Landmark> meteors = recording.landmarks();
        std::erase_if(meteors, [](const Landmark& one) { return one.name != "meteor"; });
        EXPECT_GE(meteors.size(), 2U);
        EXPECT_EQ(meteors.back().step, Step{1201});
        return std::string(text_of(meteors.back().message));
    };
    EXPECT_EQ(first_meteor(1), first_meteor(1));
    EXPECT_NE(first_meteor(1), first_meteor(2));
}

TEST(Chain, BreaksIfALandmarkIsRewrittenAndNeedsNoGameToShowIt) {
    const Recording honest("a", RecordedRig(meteor_shower()).with_bots(1).play(12).finish());
    EXPECT_EQ(rewritten(honest, [](const auto&, auto&) {}).links().size(), 3U);

    const Recording forged =
        rewritten(honest, [](const Recording::Block& block, std::string& body) {
            if (const std::size_t name = body.rfind("meteor");
                !block.is_checkpoint && name != body.npos) {
                body[name] = 'p';
            }
        });
    EXPECT_TRUE(mentions(failure_of<BadRecording>([&] { forged.links(); }), "its chain is broken"));
    EXPECT_TRUE(mentions(mismatch_in(forged), "the landmarks differ"));
}

TEST(Fork, StartsFromTheCheckpointChainsOnAndKeepsItsPlayersSeats) {
    const HostedMap hosted = bundled_map("duel");
    const Recording parent("parent", RecordedRig(hosted).with_bots(2).play(13).finish());
    const Recording::Unpacked point = fork_point(parent, duel_game, Step{700});
    Replayer at_the_point(parent, duel_game);
    at_the_point.seek({600});

    RecordedRig forked(hosted, 2, &point.checkpoint);
    const Ticket ticket = forked.rig.ticket_for({at_the_point.name_at(seat_at(1)).c_str()});
    Client& returned = forked.rig.start_client(ticket.to_text(), {}).client();
    const Recording child("child", forked.play(3).finish());

    EXPECT_EQ(returned.seat(), seat_at(1));
    EXPECT_EQ(returned.avatar(), at_the_point.world().seat(seat_at(1)).avatar);
    EXPECT_EQ(child.first_step(), Step{600});
    EXPECT_EQ(Replayer(child, duel_game).world().hash(), at_the_point.world().hash());
    EXPECT_EQ(child.links().front().previous, parent.links()[1].digest);
    EXPECT_EQ(mismatch_in(child), "");
    EXPECT_TRUE(
        mentions(failure_of<BadRecording>([&] { fork_point(parent, duel_game, Step{9999}); }),
                 "and not 9999"));
}

TEST(Fork, IsNeverOfAMatchThatTheGameHasFinished) {
    Rig rig({.id = {1},
             .hosted = bundled_map("arena", "[rules]\ntime_limit_s = 11"),
             .is_recorded = true});
    RigRecorder recorder(rig.match());
    rig.join({});
    std::string bytes;
    while (rig.match().status() != Match::Status::ended) {
        rig.run_for(1s);
        bytes += recorder.take();
    }
    const Recording recording("a", bytes + recorder.finish());
    const GameType& game = game_type<arena::Arena>();
    EXPECT_EQ(fork_point(recording, game, {}).checkpoint.link(), recording.links()[1].digest);
    EXPECT_TRUE(mentions(
        failure_of<BadRecording>([&] { fork_point(recording, game, recording.last_step()); }),
        "was over by"));
}

TEST(RecordingBuffer, ThatNobodyEmptiesBreaksOffAndOpensAgainWhileTheMatchGoesOn) {
    Rig rig({.id = {1}, .hosted = bundled_map("duel"), .endless = true, .is_recorded = true});
    rig.join({});
    rig.join({});
    ASSERT_TRUE(
        rig.run_until([&] { return rig.metrics().play.recordings_broken.value() > 0; }, 1h));
    std::vector<std::uint8_t> room(rig.match().recorder().room());
    rig.match().recorder().take(room);
    rig.run_for(10s);
    ByteReader next(Bytes(room).first(rig.match().recorder().take(room)));
    EXPECT_EQ(RecordingSection::read(next).kind, RecordingSection::Kind::opening);
    EXPECT_EQ(rig.match().seats().connected(), 2);
}

}  // namespace
}  // namespace tactus::detail
