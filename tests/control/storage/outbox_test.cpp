#include <atomic>
#include <set>

#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/storage/history/writer.hpp>

#include "control/storage/fixture.hpp"

namespace tactus::detail {
namespace {

/// Two hosts, which write only when they are told to.
struct Handover : HistoryOnSqlite {
    Handover() { store.create(arena_match()); }

    HistorySettings settings{.flush_interval = 1h};
    HistoryWriter old_host{store, settings, folder.path() / "old"};
    HistoryWriter new_host{store, settings, folder.path() / "new"};
};

}  // namespace

TEST_F(Handover, AMessageWaitsForItsCheckpoint) {
    const Staged first = old_host.stage(with_loot(hits(1, 2), 1));
    const Staged last = old_host.stage(with_result(with_loot(hits(3, 4), 2)));
    old_host.flush();
    EXPECT_EQ(steps().size(), 4);
    EXPECT_EQ(keys(), Keys{});
    EXPECT_EQ(old_host.figures().messages_deferred, 3);

    old_host.release(first_match, first.mark);
    old_host.flush();
    EXPECT_EQ(keys(), Keys{"1"});
    old_host.release(first_match, last.mark);
    old_host.flush();
    EXPECT_EQ(keys(), (Keys{"1", "2", "result"}));
}

TEST_F(Handover, ADeathBetweenCheckpointAndWriteLosesNothing) {
    old_host.release(first_match, old_host.stage(with_loot(hits(1, 2), 1)).mark);
    const Staged stored = old_host.stage(with_loot(hits(3, 4), 2));
    claim(1, 4);
    EXPECT_FALSE(new_host.adopt(first_match, 2, stored.unwritten));
    new_host.flush();
    EXPECT_EQ(steps(), (Steps{1, 2, 3, 4}));
    EXPECT_EQ(keys(), (Keys{"1", "2"}));
}

TEST_F(Handover, WhatBothHostsWriteCountsOnce) {
    const Staged stored = old_host.stage(with_loot(hits(1, 2), 1));
    old_host.release(first_match, stored.mark);
    old_host.stage(with_loot(hits(3, 4), 2));
    old_host.flush();
    claim(1, 2);
    new_host.adopt(first_match, 2, stored.unwritten);
    new_host.write(with_loot(hits(3, 3, 2), 2));
    new_host.flush();
    EXPECT_EQ(steps(), (Steps{1, 2, 3}));
    EXPECT_EQ(keys(), (Keys{"1", "2"}));
    EXPECT_EQ(store.deliveries(1, 1).at(0).step, Step{3});
}

TEST_F(Handover, AResultInTheLastCheckpointIsWrittenByTheNextOwner) {
    const Staged stored = old_host.stage(with_result(hits(1, 1)));
    claim(1, 1);
    EXPECT_TRUE(new_host.adopt(first_match, 2, stored.unwritten));
    new_host.flush();
    EXPECT_EQ(store.find(first_match)->state, MatchState::ended);
}

TEST_F(Handover, WhatIsWrittenNoLongerGoesWithCheckpoints) {
    old_host.release(first_match, old_host.stage(with_loot(hits(1, 50), 1)).mark);
    old_host.flush();
    EXPECT_EQ(old_host.stage({first_match, 1, {60}}).unwritten, "");
}

TEST_F(Handover, CorruptOrNewerBytesAreRefusedByName) {
    const std::string good = old_host.stage(with_loot(hits(1, 2), 1)).unwritten;
    const auto failure = [&](const std::string& bytes) {
        return failure_of<std::runtime_error>([&] { new_host.adopt(first_match, 2, bytes); });
    };
    for (std::size_t index = 1; index < good.size(); ++index) {
        std::string flipped = good;
        flipped[index] ^= 4;
        EXPECT_TRUE(mentions(failure(flipped), index == 4 || index == 5 ? "newer" : "corrupt"));
        EXPECT_TRUE(mentions(failure(good.substr(0, index)), "corrupt"));
    }
}

TEST_F(HistoryOnPostgres, ACursorDoesNotSkipAMessageThatCommitsLate) {
    store.create(arena_match());
    const auto slow = store.connections().borrow();
    slow->run_script("SET idle_in_transaction_session_timeout = 0");
    slow->begin();
    slow->run(
        "INSERT INTO outbox (match_id, sequence, step, time, type, body) "
        "VALUES (2, 8, 1, now(), 'late', '{}')");
    write(with_loot(hits(1, 1), 1));
    const std::vector<Delivery> early = store.deliveries(0, 10);
    ASSERT_EQ(early.size(), 1);
    slow->commit();
    EXPECT_EQ(store.deliveries(early[0].position, 10).at(0).type, "late");
}

TEST_P(HistoryOnBoth, ReadersSeeEveryMessageOnceAndInOrderUnderConcurrentWrites) {
    constexpr int writers = 3;
    constexpr int each = 25;
    run_together(writers + 2, [&](int index) {
        if (const MatchId match{index + 1u}; index < writers) {
            store.create(arena_match(match));
            for (int step = 1; step <= each; ++step) {
                write(with_loot(hits(step, step, 1, match), step));
            }
            return;
        }
        std::map<MatchId, std::int64_t> last;
        std::int64_t cursor = 0;
        EXPECT_TRUE(comes_true([&] {
            for (const Delivery& delivery : store.deliveries(cursor, 7)) {
                EXPECT_EQ(delivery.sequence, ++last[delivery.match]);
                EXPECT_EQ(delivery.position, ++cursor);
            }
            return cursor >= writers * each;
        }));
    });
}

}  // namespace tactus::detail
