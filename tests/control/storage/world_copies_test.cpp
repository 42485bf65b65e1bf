// Durable copies of persistent worlds, in both databases.
#include <tactus/control/storage/history/retention.hpp>
#include <tactus/control/storage/worlds/newest_save.hpp>
#include <tactus/control/storage/worlds/world_replacement.hpp>
#include <tactus/control/support/input_error.hpp>

#include "control/storage/fixture.hpp"

namespace tactus::detail {
namespace {

struct CopiesOnBoth : HistoryOnBoth {
    static SavedMatch world_at(std::int64_t step, std::uint32_t epoch = 1, Duration age = {}) {
        return {.match = second_match,
                .epoch = epoch,
                .step = {step},
                .time = wall_time_now() + std::chrono::floor<std::chrono::milliseconds>(age),
                .map = "realm",
                .build = UINT64_MAX,
                .is_persistent = true,
                .state = std::string("\0\xff\\x'", 5)};
    }

    bool add(const SavedMatch& saved, CopyReason reason = CopyReason::periodic) {
        NewCopy copy = NewCopy::of(saved, saved.pack(), reason);
        copy.has_effects = reason == CopyReason::effect;
        copy.sequence = saved.step.number;
        return copies.add(copy, arena_match(second_match));
    }

    std::string kept() {
        std::string text;
        for (const CopyLabel& label : copies.labels(second_match)) {
            text += std::string(name_of(label.reason)) + " " +
                    std::to_string(label.moment.step.number) + "; ";
        }
        return text;
    }

    std::int64_t newest_step(const std::optional<std::string>& checkpoint) {
        return newest_save(second_match, checkpoint, copies).saved.step.number;
    }

    WorldCopies copies{store, {.copies_kept = 2}};
};

INSTANTIATE_TEST_SUITE_P(Databases, CopiesOnBoth, testing::Values("sqlite", "postgres"),
                         [](const auto& given) { return given.param; });

TEST_P(CopiesOnBoth, ACopyComesBackByteForByte) {
    const SavedMatch saved = world_at(7);
    ASSERT_TRUE(add(saved));
    EXPECT_EQ(copies.read(second_match, 1), saved.pack());
    EXPECT_EQ(copies.latest(second_match)->build, UINT64_MAX);
    EXPECT_EQ(copies.latest(second_match)->bytes, std::ssize(saved.pack()));
}

TEST_P(CopiesOnBoth, AFewAreKeptForEachReasonAndOneForEachHourAndDay) {
    add(world_at(1), CopyReason::stop);
    add(world_at(2), CopyReason::effect);
    add(world_at(3), CopyReason::effect);
    EXPECT_EQ(kept(), "effect 3; stop 1; ");
    int step = 4;
    for (const Duration age :
         {Duration{1min}, Duration{61min}, Duration{62min}, Duration{63min}, Duration{25h}}) {
        add(world_at(step++, 1, age));
    }
    EXPECT_EQ(kept(), "daily 8; periodic 7; periodic 6; hourly 5; stop 1; ");
}

TEST_P(CopiesOnBoth, AnOldOwnerAddsNoneAndTheClaimBringsItsOwn) {
    add(world_at(10));
    const SavedMatch from = world_at(20);
    EXPECT_EQ(copies
                  .claim({second_match, 1, "host-b", "us", {20}},
                         NewCopy::of(from, from.pack(), CopyReason::takeover))
                  .kind,
              ClaimResult::Kind::granted);
    EXPECT_FALSE(add(world_at(30)));
    EXPECT_EQ(newest_step(world_at(30).pack()), 20);
    store.finish(second_match, 2, {MatchState::ended, wall_time_now()});
    EXPECT_FALSE(add(world_at(40, 2)));

    expire_history(store, wall_time_now() + 1h, false);
    EXPECT_EQ(kept(), "");
}

TEST_P(CopiesOnBoth, RetentionSparesAWorldThatHasNotEnded) {
    add(world_at(10));
    expire_history(store, wall_time_now() + 1h, false);
    EXPECT_EQ(kept(), "periodic 10; ");
}

TEST_P(CopiesOnBoth, TheLaterOfTheCheckpointAndTheCopyIsChosen) {
    EXPECT_TRUE(mentions(failure_of<BadCheckpoint>([&] { newest_step({}); }), "no checkpoint"));
    add(world_at(20));
    EXPECT_EQ(newest_step({}), 20);
    EXPECT_EQ(newest_step(world_at(19).pack()), 20);
    EXPECT_EQ(newest_step(world_at(21).pack()), 21);
    EXPECT_EQ(newest_step(world_at(21).pack() + "!"), 20);
    EXPECT_EQ(newest_step(world_at(5, 2).pack()), 5);
}

TEST_P(CopiesOnBoth, ADatabaseFromABackupLearnsTheWorldsEpochFromItsHost) {
    add(world_at(10));
    ASSERT_TRUE(add(world_at(90, 5)));
    EXPECT_EQ(store.find(second_match)->epoch, 5U);
}

TEST_P(CopiesOnBoth, GoingBackStopsAtTheLastEffectUnlessForced) {
    add(world_at(10));
    add(world_at(20), CopyReason::effect);
    add(world_at(30));
    EXPECT_TRUE(mentions(failure_of<InputError>([&] { replace_world(copies, {world_at(10)}); }),
                         "--force"));
    EXPECT_EQ(store.find(second_match)->epoch, 1U);

    EXPECT_EQ(replace_world(copies, {world_at(20)}).host, no_host);
    EXPECT_EQ(kept(), "restore 20; before_restore 30; periodic 10; ");
    EXPECT_EQ(replace_world(copies, {.saved = world_at(10), .is_forced = true}).epoch, 3U);
    EXPECT_EQ(newest_step(world_at(30).pack()), 10);
    EXPECT_EQ(copies.last_sequence(second_match), 30U);
}

}  // namespace
}  // namespace tactus::detail
