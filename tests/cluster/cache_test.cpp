// Leases and the reconnect cache, in a real Redis.
#include <gtest/gtest.h>

#include <tactus/control/cluster/lease.hpp>
#include <tactus/control/cluster/reconnect_cache.hpp>
#include <tactus/control/support/log.hpp>

#include "cluster/rig.hpp"
#include "control/failure.hpp"

namespace tactus::detail {
namespace {

class Cache : public testing::Test {
protected:
    Cache() { set_log_level(LogLevel::error); }

    StoreResult store(std::uint32_t epoch, const std::string& bytes) {
        return cache
            .store(std::array{PackedCheckpoint{{match, epoch, "host", 2, "a map", 3, 4}, bytes}})
            .at(0);
    }

    /// In seconds, rounded up to tens.
    std::int64_t lifetime(const std::string& key) {
        return (server.run({"TTL", key}).number + 9) / 10 * 10;
    }

    TestRedis server;
    Redis redis{RedisUrl::parse(server.url_for("member")), test_patience};
    ReconnectCache cache{redis};
    const MatchId match{0xabc};
};

TEST_F(Cache, KeepsACheckpointForAMinuteAndASeatForNinetySeconds) {
    const std::string bytes("\0\r\n\xff", 4);
    EXPECT_EQ(store(1, bytes), StoreResult::stored);
    EXPECT_EQ(cache.label(match).value().map, "a map");
    EXPECT_EQ(cache.fence(match, 1), bytes);
    EXPECT_EQ(lifetime("tactus:match:0000000000000abc"), 60);

    const std::string hostile = "a b\r\nFLUSHALL\r\n%s";
    cache.record(std::array{SeatRecord{hostile, match, seat_at(3)}});
    EXPECT_EQ(cache.matches_of(hostile), std::vector{match});
    EXPECT_EQ(lifetime("tactus:seat:" + hostile), 90);
    cache.record(std::array{SeatRecord{hostile, match, Seat{}}});
    EXPECT_TRUE(cache.matches_of(hostile).empty());
}

TEST_F(Cache, AnOldOwnerCannotStoreWhileAnotherBidsOrOnceItHasWon) {
    store(1, "first");
    EXPECT_EQ(cache.fence(match, 1), "first");
    server.run({"PERSIST", "tactus:match:0000000000000abc:seized"});
    EXPECT_EQ(store(1, "unread"), StoreResult::fenced);
    cache.unfence(match);
    EXPECT_EQ(store(1, "second"), StoreResult::stored);

    EXPECT_EQ(cache.fence(match, 1), "second");
    EXPECT_EQ(store(2, "heir's"), StoreResult::stored);
    cache.unfence(match);
    EXPECT_EQ(store(1, "late"), StoreResult::superseded);
    EXPECT_EQ(cache.fence(match, 2), "heir's");
}

TEST_F(Cache, ASeizureStandsUntilItsLastBidderLetsGo) {
    ReconnectCache rival(redis);
    store(1, "first");
    cache.fence(match, 1);
    rival.fence(match, 1);
    for (const std::string key : {"seized", "bidders"}) {
        server.run({"PERSIST", "tactus:match:0000000000000abc:" + key});
    }
    rival.unfence(match);
    EXPECT_EQ(store(1, "unread"), StoreResult::fenced);
    cache.unfence(match);
    EXPECT_EQ(store(1, "second"), StoreResult::stored);
}

TEST_F(Cache, ACrashCountsAgainstTheCulpritAndNotItsNeighbours) {
    const MatchId neighbour{1};
    for (const char* host : {"first", "first", "second"}) {
        cache.record_crash(match, host);
        cache.note_loss(neighbour, host);
    }
    EXPECT_EQ(cache.note_loss(match, "second").crashes, 2);
    const CrashCounts innocent = cache.note_loss(neighbour, "third");
    EXPECT_EQ(innocent.crashes, 0);
    EXPECT_EQ(innocent.unexplained, 1);
}

TEST_F(Cache, ALeaseLapsesUnlessItIsRenewed) {
    const HostLease host{.id = "a", .addresses = {Address{}}};
    Leases lasting(redis, 1h);
    lasting.renew(host);
    EXPECT_EQ(lasting.hosts().at(0).id, "a");
    Leases(redis, 1ms).renew(host);
    EXPECT_TRUE(comes_true([&] { return lasting.host_ids().empty(); }));
}

TEST_F(Cache, AWriteThatTooFewReplicasHaveIsNotCalledStored) {
    Redis careful(RedisUrl::parse(server.url() + "?replicas=1"));
    ReconnectCache replicated(careful);
    EXPECT_EQ(replicated.store(std::array{PackedCheckpoint{{match, 1, "host"}, "bytes"}}).at(0),
              StoreResult::failed);
    EXPECT_FALSE(careful.is_up());
    // On a busy machine the first tries may time out instead.
    EXPECT_TRUE(comes_true([&] {
        return mentions(failure_of<RedisError>([&] { replicated.label(match); }), "replicas=1");
    }));
}

TEST_F(Cache, TheClientSignsInAgainAfterARestartAndCountsIt) {
    store(1, "lost");
    server.kill();
    EXPECT_THROW(cache.label(match), RedisError);
    EXPECT_EQ(store(1, "refused"), StoreResult::failed);
    server.start();
    server.url_for("member");
    EXPECT_FALSE(cache.label(match));
    EXPECT_EQ(redis.run({"ACL", "WHOAMI"}).text, "member");
    EXPECT_TRUE(redis.is_up());
    EXPECT_GT(redis.failure_count(), 0U);
}

}  // namespace
}  // namespace tactus::detail
