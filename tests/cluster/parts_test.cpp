// The cluster's decisions and formats, with no process or socket.
#include <gtest/gtest.h>

#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/coordinator/failover.hpp>
#include <tactus/control/host/matches/balance.hpp>
#include <tactus/control/storage/checkpoints/checkpoint.hpp>
#include <tactus/control/support/input_error.hpp>

#include "control/failure.hpp"
#include "support/work_folder.hpp"

namespace tactus::detail {
namespace {

template <class Error>
std::string message_of(const auto& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return "(nothing was thrown)";
}

HostLease host_in(const std::string& zone, const std::string& id) {
    return {.id = id,
            .zone = zone,
            .addresses = {Address::ipv4({127, 0, 0, 1}, 7777)},
            .maps = {{"arena", "arena", 1, 10, 64}},
            .max_matches = 100};
}

std::string choice(std::vector<HostLease> hosts, const PlacementRequest& wanted) {
    const HostLease* host = place(hosts, wanted);
    return host != nullptr ? host->id : explain_refusal(hosts, wanted);
}

TEST(Placement, TakesTheZoneWithTheLowestMedianNotTheLowestMean) {
    const PlacementRequest wanted{
        .map = "arena",
        .players = {{{"eu", 10}, {"us", 50}}, {{"eu", 20}, {"us", 50}}, {{"eu", 900}, {"us", 50}}}};
    EXPECT_EQ(choice({host_in("us", "a"), host_in("eu", "b"), host_in("asia", "c")}, wanted), "b");
}

TEST(Placement, FallsBackToTheNextZoneUnlessOneIsDemanded) {
    std::vector hosts{host_in("asia", "a"), host_in("eu", "b"), host_in("us", "c")};
    hosts[1].is_full = true;
    PlacementRequest wanted{.map = "arena", .players = {{{"eu", 10}, {"us", 90}}}};
    EXPECT_EQ(choice(hosts, wanted), "c");
    wanted.zone = "eu";
    EXPECT_EQ(choice(hosts, wanted), "of 3 host(s), 1 full, 2 in another zone");
}

TEST(Placement, NeverTakesAHostThatIsUnfit) {
    std::vector hosts(6, host_in("eu", "unfit"));
    hosts[0].is_cordoned = true;
    hosts[1].is_draining = true;
    hosts[2].loss = 0.051;
    hosts[3].matches = 100;
    hosts[4].maps[0].build = 2;
    hosts[5].maps[0].is_current = false;
    const PlacementRequest wanted{.map = "arena", .build = 1};
    EXPECT_EQ(choice(hosts, wanted),
              "of 6 host(s), 1 cordoned, 1 draining, 1 dropping packets, 1 full, 2 without that "
              "build and map");
    hosts[2].loss = 0.05;
    hosts[2].id = "fit";
    EXPECT_EQ(choice(hosts, wanted), "fit");
}

TEST(Placement, PassesOverAnIdleHostWhoseLinkIsDown) {
    HostLease cut_off = host_in("eu", "cut off");
    cut_off.has_link = false;
    std::vector hosts{HostLease::from_text(cut_off.to_text()).value()};
    EXPECT_EQ(choice(hosts, {.map = "arena"}), "of 1 host(s), 1 link down");
    hosts.push_back(host_in("eu", "busy"));
    hosts.back().seats = 640;
    EXPECT_EQ(choice(hosts, {.map = "arena"}), "busy");
}

TEST(Placement, AMatchThatHasBegunNeedsItsOwnVersionOfTheMap) {
    std::vector hosts{host_in("eu", "new"), host_in("eu", "both")};
    hosts[1].maps.push_back({"arena", "arena", 1, 9, 64, false});
    EXPECT_EQ(choice(hosts, {.map = "arena", .build = 1, .map_hash = 9}), "both");
}

TEST(Placement, SpreadsABurstByShards) {
    std::vector hosts{host_in("eu", "small"), host_in("eu", "large")};
    hosts[1].shards = 3;
    for (int count = 0; count < 40; ++count) {
        place(hosts, {.map = "arena"});
    }
    EXPECT_EQ(hosts[0].matches, 10);
    EXPECT_EQ(hosts[1].matches, 30);
}

TEST(Lease, OfALaterVersionOrDamagedIsNotRead) {
    std::string text = host_in("eu", "a").to_text();
    EXPECT_EQ(HostLease::from_text(text).value().maps.at(0).hash, 10U);
    EXPECT_FALSE(HostLease::from_text(text.substr(1)));
    EXPECT_FALSE(
        HostLease::from_text(text.replace(text.find("\"version\":1"), 11, "\"version\":2")));
}

TEST(OutageGrace, LastsTwoLeasesFromAnySignOfAnOutage) {
    Instant now;
    std::uint64_t mishaps = 0;
    OutageGrace grace(2s, now);
    const auto time_until_over = [&] {
        const Instant start = now;
        for (; !grace.is_over(mishaps, now); grace.note_renewal(true, mishaps, now)) {
            now += 250ms;
        }
        return now - start;
    };
    EXPECT_EQ(time_until_over(), 4s);
    grace.note_renewal(false, mishaps, now);  // Its own lease had gone.
    EXPECT_EQ(time_until_over(), 4s);
    ++mishaps;
    EXPECT_EQ(time_until_over(), 4250ms);
    now += 1500ms;  // It was suspended itself.
    EXPECT_EQ(time_until_over(), 4250ms);
}

TEST(Balance, MovesTheMatchThatBringsTheShardsNearest) {
    const std::vector<MatchLoad> matches{{{1}, 1, 9}, {{2}, 1, 29}, {{3}, 1, 39}, {{4}, 0, 29}};
    const std::optional<ShardMove> move = evening_move(std::array{0.4, 0.8, 0.2}, matches);
    EXPECT_EQ(move.value().match, MatchId{2});
    EXPECT_EQ(move.value().to, 2);
}

TEST(Balance, LeavesASmallGapAndALoneMatchAlone) {
    EXPECT_FALSE(evening_move(std::array{0.5, 0.35}, std::vector<MatchLoad>(20, {{1}, 0, 9})));
    EXPECT_FALSE(evening_move(std::array{0.9, 0.0}, std::vector<MatchLoad>{{{1}, 0, 64}}));
}

const SavedMatch sample{.kind = SavedMatch::Kind::move,
                        .match = {7},
                        .epoch = 3,
                        .step = {1 << 30},
                        .time = WallTime{5ms},
                        .map = "a map",
                        .build = 8,
                        .map_hash = 9,
                        .is_persistent = true,
                        .history = "rows",
                        .state = std::string(50'000, 'x')};

TEST(SavedMatch, IsCompressedAndComesBackWhole) {
    EXPECT_LT(sample.pack().size(), 200U);
    EXPECT_TRUE(SavedMatch::unpack(sample.pack()) == sample);
}

TEST(SavedMatch, WithAnyByteChangedOrMissingIsRefusedByName) {
    const std::string packed = sample.pack();
    for (std::size_t index = 0; index < packed.size(); ++index) {
        std::string changed = packed;
        changed[index] ^= 0x10;
        EXPECT_TRUE(mentions(message_of<BadCheckpoint>([&] { SavedMatch::unpack(changed); }),
                             index == 4 || index == 5 ? "newer" : "corrupt"));
        EXPECT_TRUE(mentions(
            message_of<BadCheckpoint>([&] { SavedMatch::unpack(packed.substr(0, index)); }),
            "corrupt"));
    }
}

TEST(RedisUrl, IsReadInEachOfItsForms) {
    const RedisUrl full = RedisUrl::parse("redis://ann:p%40ss:w@[::1]:7000/3");
    EXPECT_EQ(std::tie(full.login.user, full.login.password, full.servers[0].host,
                       full.servers[0].port, full.database),
              std::tuple("ann", "p@ss:w", "::1", 7000, "3"));
    EXPECT_EQ(RedisUrl::parse("redis://:secret@cache").name(), "Redis at cache:6379");
    EXPECT_EQ(RedisUrl::parse("redis://a/b+c@d#?@my_cache/").login.password, "a/b+c@d#?");
    EXPECT_EQ(RedisUrl::parse("unix:///run/redis.sock").name(), "Redis at /run/redis.sock");

    const RedisUrl watched = RedisUrl::parse(
        "rediss+sentinel://:pw@a,[::1]:5/main/2?ca=/my%20ca.pem&sentinel_password=s%26");
    EXPECT_EQ(watched.servers, (std::vector<RedisServer>{{"a", 26379}, {"::1", 5}}));
    EXPECT_EQ(std::tie(watched.master, watched.database, watched.tls->authorities,
                       watched.sentinel_login.password),
              std::tuple("main", "2", "/my ca.pem", "s&"));
    EXPECT_EQ(RedisUrl::parse("redis+cluster://a,b:7001").name(), "Redis Cluster at a:6379");
    EXPECT_EQ(RedisUrl::parse("redis://a?replicas=2").replicas, 2);
}

TEST(RedisSlot, IsThatOfTheFirstKeyOrOfItsPartInBraces) {
    EXPECT_EQ(redis_slot_of({"GET", "123456789"}), 0x31c3);
    EXPECT_EQ(redis_slot_of({"EVAL", "", "1", "a:{123456789}:{b}"}), 0x31c3);
    EXPECT_NE(redis_slot_of({"GET", "{}{123456789}"}), 0x31c3);
}

TEST(RedisUrl, ThatIsWrongIsRefusedWithoutItsPassword) {
    for (const auto& [url, why] : std::map<std::string, std::string>{
             {"redis://:secret@a?ca=x", "option"},
             {"redis://:secret@a?replicas=many", "number from 0"},
             {"rediss://:secret@a?cert=x", "both"},
             {"redis://:secret@a,b", "several hosts"},
             {"redis+sentinel://a?sentinel_password=secret", "master's name"},
             {"redis+cluster://:secret@a/1", "other than 0"},
             {":secret@a", "redis://"},
             {"redis://:secret@", "no host"},
             {"redis://:secret@a:0", "port"},
             {"redis://:secret@a/b", "database"},
             {"redis://:secret%@a", "hex"}}) {
        const std::string message = message_of<InputError>([&] { RedisUrl::parse(url); });
        EXPECT_TRUE(mentions(message, why));
        EXPECT_FALSE(mentions(message, "secret"));
    }
}

TEST(Keys, FilesHoldSeveralWithTheirScopes) {
    const WorkFolder folder;
    const Keys first = Keys::random();
    folder.write("api.key", first.api + "\r\n\r\n" + first.api + "2\r\n");
    folder.write("read.key", "looker\n");
    const LiveKeys keys(Keys::load_or_create(folder.path()));
    EXPECT_EQ(keys.identify(first.api + "2").scope, Scope::operate);
    EXPECT_EQ(keys.identify("looker").scope, Scope::read);
    EXPECT_EQ(keys.identify(peer_key(keys.current()->cluster)).scope, Scope::peer);
    EXPECT_EQ(keys.identify("").scope, Scope::anyone);

    folder.write("read.key", "a,long-password-with-a-comma");
    EXPECT_TRUE(mentions(message_of<InputError>([&] { Keys::load_or_create(folder.path()); }),
                         "16 characters"));
}

TEST(Keys, AClusterMemberMakesNoClusterKeyOfItsOwn) {
    const WorkFolder folder;
    EXPECT_TRUE(mentions(message_of<InputError>([&] { Keys::load_or_create(folder.path(), true); }),
                         "the same key"));
}

}  // namespace
}  // namespace tactus::detail
