#include <atomic>

#include <tactus/control/storage/history/writer.hpp>

#include "control/storage/fixture.hpp"

namespace tactus::detail {
namespace {

const HistorySettings when_told{.flush_interval = 1h};

/// SQLite is away for as long as its folder does not exist.
struct Outage : testing::Test {
    void end() { std::filesystem::create_directory(folder.path() / "later"); }

    static HistoryBatch opened(HistoryBatch batch) {
        batch.opening = arena_match();
        return batch;
    }

    WorkFolder folder;
    std::filesystem::path spool = folder.path() / "spool";
    HistoryStore store{"sqlite:" + (folder.path() / "later/history.db").string()};
};

}  // namespace

TEST_F(HistoryOnPostgres, SeveralConnectionsKeepEachMatchInOrderThroughAnOutage) {
    HistoryWriter writer(store, when_told, folder.path() / "spool", {}, 4);
    const auto play = [&](int step) {
        run_together(12, [&](int index) {
            const MatchId id{first_match.value + index};
            HistoryBatch batch = with_loot(hits(step, step, 1, id), step);
            batch.opening = step == 1 ? std::optional(arena_match(id)) : std::nullopt;
            writer.write(std::move(batch));
        });
    };
    play(1);
    play(2);
    ASSERT_TRUE(writer.flush());
    postgres->kill();
    play(3);
    EXPECT_FALSE(writer.flush());
    postgres->start();
    play(4);
    ASSERT_TRUE(comes_true([&] { return writer.flush(); }));
    EXPECT_EQ(writer.figures().rows_written, 12U * 4 * 2);
    std::map<MatchId, std::int64_t> last;
    for (const Delivery& delivery : store.deliveries(0, 1000)) {
        EXPECT_EQ(delivery.sequence, ++last[delivery.match]);
    }
    EXPECT_EQ(last.size(), 12U);
}

TEST_F(HistoryOnPostgres, AnOutageLeavesEveryRowOnce) {
    store.create(arena_match());
    HistoryWriter writer(store, {.flush_interval = 5ms}, folder.path() / "spool");
    int step = 0;
    const auto play = [&] {
        ++step;
        writer.release(first_match, writer.stage(with_loot(hits(step, step), step)).mark);
        return writer.figures();
    };
    ASSERT_TRUE(comes_true([&] { return play().rows_written > 10; }));
    postgres->kill();
    ASSERT_TRUE(comes_true([&] { return play().spool_bytes > 3 * 4096; }));
    EXPECT_FALSE(writer.figures().database_up);
    postgres->start();
    ASSERT_TRUE(comes_true([&] { return play().spool_bytes == 0; }));
    ASSERT_TRUE(writer.flush());

    EXPECT_EQ(steps().size(), step);
    const Keys delivered = keys();
    ASSERT_EQ(delivered.size(), step);
    for (int index = 0; index < step; ++index) {
        EXPECT_EQ(delivered[index], std::to_string(index + 1));
    }
}

TEST_F(HistoryOnPostgres, ABatchThatIsRefusedIsKeptAndHoldsUpNoOther) {
    store.create(arena_match());
    HistoryWriter writer(store, when_told, folder.path());
    HistoryBatch bad = hits(1, 1);
    bad.events[0].metadata = "not JSON";
    writer.write(bad);
    writer.write(hits(2, 2));
    EXPECT_TRUE(writer.flush());
    EXPECT_EQ(steps(), Steps{2});
    EXPECT_EQ(writer.figures().rows_dropped, 1);
    EXPECT_NE(folder.read("000000000001.refused"), "");
}

TEST_F(HistoryOnSqlite, AHostLearnsThatItIsSuperseded) {
    store.create(arena_match());
    std::vector<Superseded> news;
    HistoryWriter writer(store, when_told, folder.path(),
                         [&](auto& told) { news.push_back(told); });
    writer.stage({first_match});
    writer.flush();
    EXPECT_TRUE(news.empty());
    claim(1, 0);
    writer.stage({first_match});
    writer.flush();
    EXPECT_EQ(news.at(0).host, "host-b");
}

TEST_F(HistoryOnSqlite, SkippedTypesAreNotWrittenAndTheRestIsAtShutdown) {
    store.create(arena_match());
    HistoryBatch batch = hits(1, 3);
    batch.events[1].type = "death";
    HistoryWriter(store, {.flush_interval = 1h, .skipped_events = {"hit"}}, folder.path())
        .write(batch);
    EXPECT_EQ(steps(), Steps{2});
}

TEST_F(Outage, TheSpoolSurvivesARestartAndAFileThatIsCorrupt) {
    HistoryBatch full = opened(with_result(with_loot(hits(1, 1), 1), R"({"winner":3})"));
    full.events[0].position = {1.5, -2, 3};
    full.sessions.push_back(
        {{{1}}, wall_time_now(), "left", "ada", {3}, "[::1]:9", Step{7}, "left"});
    {
        HistoryWriter writer(store, when_told, spool);
        writer.write(hits(1, 1, 1, second_match));
        EXPECT_FALSE(writer.flush());
        writer.write(full);
    }
    folder.write("spool/000000000001.spool", "damaged");
    end();
    EXPECT_TRUE(HistoryWriter(store, when_told, spool).flush());

    EXPECT_EQ(folder.read("spool/000000000001.refused"), "damaged");
    EXPECT_EQ(store.find(first_match)->outcome, R"({"winner":3})");
    EXPECT_EQ(store.events(first_match, {}).at(0).position, full.events[0].position);
    EXPECT_EQ(store.events(first_match, {}).at(0).time, full.events[0].time);
    EXPECT_EQ(store.sessions(first_match, {}).at(0).acknowledged_step, Step{7});
    EXPECT_EQ(store.deliveries(0, 9).size(), 2);
}

TEST_F(Outage, AFullSpoolDropsEventsButNoMessageOrResult) {
    constexpr std::uint64_t limit = 10 * 4096;
    HistoryWriter writer(store, {.flush_interval = 1h, .spool_limit_bytes = limit}, spool);
    writer.write(opened({first_match}));
    for (int step = 1; step <= 14; ++step) {
        writer.write(with_loot(hits(step, step), step));
        writer.flush();
    }
    writer.write(with_result({first_match, 1, {15}}));
    EXPECT_EQ(writer.figures().spool_bytes, limit);
    EXPECT_EQ(writer.figures().rows_dropped, 5);
    end();
    EXPECT_TRUE(writer.flush());
    EXPECT_EQ(store.events(first_match, {}).size(), 9);
    const std::vector<Delivery> delivered = store.deliveries(0, 99);
    ASSERT_EQ(delivered.size(), 15);
    EXPECT_EQ(delivered[13].sequence, 14);
    EXPECT_EQ(delivered[14].type, "result");
}

TEST_F(Outage, ASpooledMessageStillGoesWithCheckpoints) {
    HistoryWriter writer(store, when_told, spool);
    writer.write(opened({first_match}));
    writer.release(first_match, writer.stage(with_loot(hits(1, 1), 1)).mark);
    writer.flush();
    const std::string unwritten = writer.stage({first_match}).unwritten;
    EXPECT_TRUE(mentions(unwritten, "banked"));
    EXPECT_FALSE(mentions(unwritten, "hit"));
    end();
    writer.flush();
    EXPECT_EQ(writer.stage({first_match}).unwritten, "");
}

TEST_F(Outage, AnIdleHostSeesItEnd) {
    HistoryWriter writer(store, when_told, spool);
    writer.write({first_match});
    writer.flush();
    EXPECT_FALSE(writer.figures().database_up);
    end();
    writer.flush();
    EXPECT_TRUE(writer.figures().database_up);
}

TEST_F(Outage, TwoServersCannotShareASpool) {
    const HistoryWriter first(store, when_told, spool);
    EXPECT_TRUE(
        mentions(failure_of<std::runtime_error>([&] { HistoryWriter(store, when_told, spool); }),
                 "give each server its own --data-dir"));
}

}  // namespace tactus::detail
