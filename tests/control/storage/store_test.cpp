#include <atomic>
#include <set>

#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/storage/history/retention.hpp>

#include "control/storage/fixture.hpp"

namespace tactus::detail {

INSTANTIATE_TEST_SUITE_P(Databases, HistoryOnBoth, testing::Values("sqlite", "postgres"),
                         [](const auto& given) { return given.param; });

TEST_P(HistoryOnBoth, ProcessesThatStartTogetherMigrateOnce) {
    run_together(6, [&](int) { EXPECT_NO_THROW(HistoryStore(url).check()); });
    const sql::Answer applied =
        store.connections().borrow()->run("SELECT version FROM tactus_migrations ORDER BY 1");
    ASSERT_EQ(applied.rows.size(), 2);
    EXPECT_EQ(applied.rows[1][0].integer(), 2);
}

TEST_P(HistoryOnBoth, AnOlderSchemaIsBroughtUpAndANewerRefusedByName) {
    store.create(arena_match());
    store.connections().borrow()->run_script(
        "DROP TABLE outbox; DROP TABLE outbox_state; "
        "DELETE FROM tactus_migrations WHERE version = 2");
    HistoryStore upgraded(url);
    EXPECT_TRUE(upgraded.finish(first_match, 1, {MatchState::crashed, wall_time_now()}));

    upgraded.connections().borrow()->run("INSERT INTO tactus_migrations VALUES (99, 'replays', $1)",
                                         {wall_time_now()});
    EXPECT_TRUE(mentions(failure_of<DatabaseError>([&] { HistoryStore(url).check(); }),
                         "has schema version 99 (\"replays\"), and this Tactus knows only up to"));
}

TEST_P(HistoryOnBoth, ARowThatFollowsWithTheHistoryHasItsTags) {
    HistoryBatch batch = hits(1, 1);
    batch.opening = arena_match();
    batch.opening->tags = {"cup", "eu"};
    write(unpack_batches(pack_batches(std::array<const HistoryBatch*, 1>{&batch})).at(0));
    EXPECT_EQ(store.matches({.tags = {"eu"}}).at(0).tags, batch.opening->tags);
    EXPECT_TRUE(store.matches({.tags = {"e"}}).empty());
}

TEST_P(HistoryOnBoth, APlayerIsInAMatchFromJoiningUntilLeavingOrItsEnd) {
    store.create(arena_match());
    std::int64_t ordinal = 0;
    const auto matches_after = [&](const char* change) {
        HistoryBatch batch{first_match, 1, {5}};
        batch.sessions.push_back({{{5}, 1, ++ordinal}, wall_time_now(), change, "ada"});
        write(batch);
        return store.matches_not_left_by("ada").size();
    };
    EXPECT_EQ(matches_after("joined"), 1U);
    EXPECT_EQ(matches_after("disconnected"), 1U);
    EXPECT_EQ(matches_after("left"), 0U);
    EXPECT_EQ(matches_after("joined"), 1U);
    store.finish(first_match, 1, {MatchState::crashed, wall_time_now()});
    EXPECT_TRUE(store.matches_not_left_by("ada").empty());
}

TEST_P(HistoryOnBoth, RivalCreationsWithOneKeyMakeOneMatch) {
    std::array<Creation, 6> made;
    run_together(6, [&](int index) { made[index] = store.create(arena_match({index + 1u}, "k")); });
    EXPECT_EQ(std::ranges::count(made, true, &Creation::is_new), 1);
    for (const Creation& creation : made) {
        EXPECT_EQ(creation.match.id, store.find_by_key("k")->id);
    }
    store.discard(made[0].match.id, 1);
    EXPECT_TRUE(store.create(arena_match({7}, "k")).is_new);
    EXPECT_TRUE(store.create(arena_match({8})).is_new);
    EXPECT_TRUE(store.create(arena_match({9})).is_new);
    EXPECT_FALSE(store.create(arena_match({9})).is_new);
}

TEST_P(HistoryOnBoth, OfRivalClaimsOneIsGrantedAndMayBeRepeated) {
    EXPECT_EQ(claim(1, 0).kind, ClaimResult::Kind::unknown_match);
    store.create(arena_match());
    std::array<ClaimResult, 6> verdicts;
    run_together(6, [&](int index) { verdicts[index] = claim(1, 5, std::to_string(index)); });
    EXPECT_EQ(std::ranges::count(verdicts, ClaimResult::Kind::granted, &ClaimResult::kind), 1);
    EXPECT_EQ(std::ranges::count(verdicts, ClaimResult::Kind::stale_epoch, &ClaimResult::kind), 5);

    const ClaimResult again = claim(1, 5, store.find(first_match)->host);
    EXPECT_EQ(again.kind, ClaimResult::Kind::granted);
    EXPECT_EQ(again.match.epoch, 2);
    EXPECT_EQ(again.match.recoveries, 1);
    EXPECT_EQ(store.epochs(first_match).size(), 1);
}

TEST_P(HistoryOnBoth, ABatchWrittenTwiceCountsOnce) {
    store.create(arena_match());
    const HistoryBatch batch = with_result(with_loot(hits(1, 3), 7));
    EXPECT_EQ(write(batch).rows, 5);
    EXPECT_EQ(write(batch).rows, 0);
    EXPECT_EQ(steps(), (Steps{1, 2, 3}));
    EXPECT_EQ(keys(), (Keys{"7", "result"}));
}

TEST_P(HistoryOnBoth, AMatchGoesFromLobbyToActiveToOneResult) {
    HistoryBatch opening{.match = first_match, .opening = arena_match()};
    write(opening);
    EXPECT_EQ(store.find(first_match)->state, MatchState::lobby);
    write(hits(1, 9));
    write(opening);
    EXPECT_EQ(store.find(first_match)->state, MatchState::active);
    EXPECT_EQ(store.find(first_match)->step, Step{9});

    write(with_result(hits(10, 12), R"({"winner":1})"));
    write(with_result(hits(10, 12), R"({"winner":2})"));
    EXPECT_FALSE(store.finish(first_match, 1, {MatchState::crashed, wall_time_now()}));
    EXPECT_EQ(claim(1, 12).kind, ClaimResult::Kind::finished);
    EXPECT_EQ(store.find(first_match)->state, MatchState::ended);
    EXPECT_EQ(store.find(first_match)->outcome, R"({"winner":1})");
    EXPECT_EQ(keys(), Keys{"result"});
}

TEST_P(HistoryOnBoth, ARecoveryVoidsTheStepsThatItUndid) {
    store.create(arena_match());
    HistoryBatch undone = hits(1, 4);
    undone.sessions.push_back({{{4}, 1, 9}, wall_time_now(), "joined", "cy", seat_at(2)});
    write(undone);
    claim(1, 2);
    write(hits(3, 3, 2));
    EXPECT_EQ(steps(), (Steps{1, 2, 3}));
    EXPECT_EQ(steps({.with_voided = true}), (Steps{1, 2, 3, 3, 4}));
    EXPECT_TRUE(store.sessions(first_match, {}).empty());
    EXPECT_TRUE(store.sessions(first_match, {.with_voided = true}).at(0).voided);
}

TEST_P(HistoryOnBoth, AnOldOwnerWritesOnlyWhatWasNotUndoneAndIsTold) {
    store.create(arena_match());
    claim(1, 2);
    claim(2, 6, "host-c");
    const WriteReport report = write(with_result(with_loot(hits(1, 4), 1)));
    ASSERT_EQ(report.superseded.size(), 1);
    EXPECT_EQ(report.superseded[0].epoch, 3);
    EXPECT_EQ(report.superseded[0].host, "host-c");
    EXPECT_EQ(steps({.with_voided = true}), (Steps{1, 2}));
    EXPECT_EQ(keys(), Keys{});
    EXPECT_FALSE(store.finish(first_match, 2, {MatchState::crashed, wall_time_now()}));

    EXPECT_TRUE(store.finish(first_match, 3, {MatchState::crashed, wall_time_now()}));
    EXPECT_EQ(write(hits(7, 7, 3)).superseded.at(0).state, MatchState::crashed);
}

TEST_P(HistoryOnBoth, AClaimThatRacesWritesLeavesNoUndoneRowStanding) {
    store.create(arena_match());
    std::atomic<int> written = 0;
    run_together(2, [&](int index) {
        if (index == 0) {
            for (int step = 1; write(hits(step, step)).superseded.empty(); ++step) {
                written = step;
                std::this_thread::sleep_for(postgres ? 0ms : 2ms);
            }
        } else if (comes_true([&] { return written > 5; })) {
            EXPECT_EQ(claim(1, 3).kind, ClaimResult::Kind::granted);
        }
    });
    EXPECT_EQ(steps(), (Steps{1, 2, 3}));
}

TEST_P(HistoryOnBoth, AClaimCannotUndoAMessageThatIsOut) {
    store.create(arena_match());
    write(with_loot(hits(1, 10), 1));
    EXPECT_EQ(claim(1, 9).kind, ClaimResult::Kind::stale_checkpoint);
    EXPECT_EQ(claim(1, 10).kind, ClaimResult::Kind::granted);
}

TEST_P(HistoryOnBoth, RunningMatchesArePagedByRisingId) {
    const std::vector<MatchId> ids{{1}, {INT64_MAX}, {1ull << 63}, second_match, {UINT64_MAX}};
    for (const MatchId id : ids) {
        store.create(arena_match(id));
    }
    store.create({{5}, "hub", "realm", "host-gone"});
    store.finish({5}, 1, {MatchState::crashed, wall_time_now()});
    store.claim({{1}, 1, "host-b"});

    std::vector<MatchId> paged;
    MatchFilter filter{.running = true, .limit = 1};
    for (std::vector<MatchRecord> page; !(page = store.matches(filter)).empty();) {
        filter.after = paged.emplace_back(page.back().id);
    }
    EXPECT_EQ(paged, ids);
    EXPECT_EQ(store.matches({.running = true, .host = "host-a"}).size(), 4);
    EXPECT_EQ(store.running_hosts(), (Keys{"host-a", "host-b"}));
}

TEST_P(HistoryOnBoth, APlayersTextStaysText) {
    store.create(arena_match());
    const std::string sly = "'); DROP TABLE matches; -- $1 {rows} \\ \"\u00e9\n";
    HistoryBatch batch = hits(1, 2);
    batch.events[0].actor = sly;
    batch.events[0].metadata = R"({"chat":"\u0000"})";
    batch.events[1].actor = std::string("a\0b\xff", 4);
    write(batch);
    EXPECT_EQ(store.events(first_match, {.player = sly}).at(0).actor, sly);
    EXPECT_EQ(store.events(first_match, {}).at(0).metadata, batch.events[0].metadata);
    EXPECT_EQ(store.events(first_match, {.player = batch.events[1].actor}).at(0).actor,
              "a\uFFFDb\uFFFD");
}

TEST_P(HistoryOnBoth, RetentionTakesOldMatchesAndOldRowsOnly) {
    store.create(arena_match());
    store.create(arena_match(second_match));
    write(with_result(hits(1, 2500, 1, second_match)));
    const WallTime cutoff = wall_time_now() + 1h;
    HistoryBatch persistent = with_loot(hits(1, 3), 1);
    persistent.events[2].time = persistent.messages[0].time = cutoff + 1s;
    write(persistent);
    EXPECT_EQ(expire_history(store, cutoff - 2h, false), 0);

    EXPECT_EQ(expire_history(store, cutoff, true), 2500 + 1 + 2);
    EXPECT_FALSE(store.find(second_match));
    EXPECT_EQ(steps(), Steps{3});
    EXPECT_EQ(keys(), (Keys{"result", "1"})) << "the webhook has not had them";
    expire_history(store, cutoff, false);
    EXPECT_EQ(keys(), Keys{"1"});
}

TEST(DatabaseUrl, APasswordIsNeverQuoted) {
    for (const char* url : {"postgresql://me:hun@ter2@127.0.0.1/db", "mysql://me:hunter2@127.0.0.1",
                            "postgresql://me:hun/ter2@127.0.0.1/db",
                            "postgresql://me:hunter2%zz@127.0.0.1/db", "sqlite:"}) {
        const std::string error = failure_of([&] { HistoryStore{url}; });
        EXPECT_TRUE(mentions(error, "postgresql://USER:PASSWORD@HOST:PORT/DATABASE")) << url;
        EXPECT_FALSE(mentions(error, "ter2"));
    }
    EXPECT_EQ(HistoryStore("postgres://me:hunter2@127.0.0.1:5/db?password=hunter2").name(),
              "PostgreSQL at 127.0.0.1:5/db");
}

TEST_F(HistoryOnSqlite, AFileThatIsNoDatabaseIsNamedAndLeftAlone) {
    const std::string notes(200, 'x');
    folder.write("history.db", notes);
    EXPECT_TRUE(mentions(failure_of<DatabaseError>([&] { store.check(); }),
                         "history.db: file is not a database"));
    EXPECT_EQ(folder.read("history.db"), notes);
}

TEST_F(HistoryOnPostgres, ManyCallersShareAFewConnectionsAfterAnOutageToo) {
    postgres->kill();
    for (int count = 0; count <= ConnectionPool::max_loans; ++count) {
        EXPECT_TRUE(mentions(failure_of<DatabaseError>([&] { store.check(); }), "refused"));
    }
    postgres->start();
    run_together(24, [&](int) { store.connections().borrow()->run("SELECT pg_sleep(0.05)"); });
    const sql::Answer open = store.connections().borrow()->run(
        "SELECT pid FROM pg_stat_activity WHERE application_name = 'tactus'");
    EXPECT_LE(open.rows.size(), ConnectionPool::max_loans);
}

TEST_F(HistoryOnPostgres, AHostThatFreezesInATransactionDoesNotBlockRecovery) {
    store.create(arena_match());
    const auto frozen = store.connections().borrow();
    frozen->begin();
    frozen->run("SELECT 1 FROM matches FOR UPDATE");
    EXPECT_EQ(claim(1, 0).kind, ClaimResult::Kind::granted);
    EXPECT_THROW(frozen->commit(), DatabaseError);
}

}  // namespace tactus::detail
