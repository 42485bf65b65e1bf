// Failovers of Redis and PostgreSQL under load, with real servers and real players.
#include <set>

#include <tactus/control/storage/sql/connection.hpp>
#include <tactus/control/support/request_deadline.hpp>

#include "cluster/fixture.hpp"
#include "cluster/managed_servers.hpp"
#include "cluster/short_matches.hpp"

namespace tactus::detail {
namespace {

TEST(RedisTls, AWrongCertificateOrLoginOrSchemeIsNamed) {
    SecureRedis redis;
    const ConfiguredServer& server = redis.add();
    const auto failure = [&](const std::string& url) {
        return failure_of<std::runtime_error>(
            [&] { Redis(RedisUrl::parse(url), 2s).run({"GET", "tactus:a"}); });
    };
    const std::string user = "rediss://tactus:sesame@";
    const std::string authority = "?ca=" + redis.authority.file().string();
    EXPECT_EQ(failure(user + server.place() + redis.options()), "(no error)");
    EXPECT_TRUE(mentions(failure(user + server.place()), "certificate is refused"));
    EXPECT_TRUE(
        mentions(failure(user + "localhost:" + std::to_string(server.port) + redis.options()),
                 "name in the certificate does not match"));
    EXPECT_TRUE(mentions(failure(user + server.place() + authority), "?cert=FILE&key=FILE"));
    EXPECT_TRUE(mentions(failure(user + server.place() + "?ca=none.pem"), "none.pem"));
    EXPECT_TRUE(
        mentions(failure("rediss://tactus:no@" + server.place() + redis.options()), "WRONGPASS"));
    EXPECT_TRUE(mentions(failure("rediss://" + TestRedis().url().substr(8)), "is unavailable"));

    Redis client(RedisUrl::parse(user + server.place() + redis.options()), test_patience);
    const std::string large(5 << 20, 'x');
    client.run({"SET", "tactus:large", large});
    EXPECT_TRUE(client.run({"GET", "tactus:large"}).text == large);
}

std::string postgres_url(int first_port, int second_port) {
    return fmt::format("postgresql://tactus@127.0.0.1:{},127.0.0.1:{}/postgres?sslmode=disable",
                       first_port, second_port);
}

TEST(PostgresHosts, ASilentOneCostsOneRequestAndIsThenPassedOver) {
    const TestPostgres postgres;
    int port = 0;
    const Descriptor silent = reserve_port(port);
    ASSERT_EQ(listen(silent.number(), 8), 0);
    const auto failure = [&](Duration patience) {
        const RequestDeadline deadline(SystemClock().now() + patience);
        return failure_of<DatabaseError>(
            [&] { sql::open_postgres(postgres_url(port, postgres.port())); });
    };
    EXPECT_TRUE(mentions(failure(300ms), "did not answer in time"));
    EXPECT_EQ(failure(2900ms), "(no error)");
}

TEST(PostgresHosts, ConnectionsToAFormerPrimaryAreDroppedAndEachRefusalIsNamed) {
    const TestPostgres first;
    TestPostgres second;
    const std::string url = postgres_url(first.port(), second.port());
    const auto old = sql::open_postgres(url);
    EXPECT_TRUE(old->is_reusable());
    old->run_script("ALTER ROLE tactus SET default_transaction_read_only = on");
    const auto current = sql::open_postgres(url);
    current->run_script("CREATE TABLE written (a integer)");
    EXPECT_TRUE(current->is_reusable());
    EXPECT_FALSE(old->is_reusable());

    second.kill();
    const std::string failure = failure_of<DatabaseError>([&] { sql::open_postgres(url); });
    EXPECT_TRUE(mentions(failure, "read-only"));
    EXPECT_TRUE(mentions(failure, "refused"));
}

/// Two hosts and a coordinator, with 8 matches of 8 players, and short matches that end all along.
class Managed : public ClusterTest {
protected:
    Managed() : ClusterTest(2s) {}

    void start_load() {
        coordinator = &rig.add_coordinator();
        hosts = {&rig.add_host(), &rig.add_host()};
        for (int index = 0; index < 8; ++index) {
            matches.push_back(fill(*hosts[index % 2], 8));
        }
        ASSERT_TRUE(comes_true([&] { return listeners.playing() == 64; }));
        short_matches.emplace(*hosts[1]);
        rig.wait_out_grace(lease);
    }

    void expect_a_result_of_each_short_match() {
        const std::vector<std::string> ids = short_matches->finish();
        ASSERT_FALSE(ids.empty());
        std::multiset<std::string> ended;
        comes_true([&] {
            ended.clear();
            for (const Json& message : coordinator->get_all("/v1/outbox", "messages")) {
                if (message.at("type") == "result" && message.at("body").at("status") == "ended") {
                    ended.insert(message.at("match").get<std::string>());
                }
            }
            return ended.size() >= ids.size();
        });
        EXPECT_EQ(ended, std::multiset<std::string>(ids.begin(), ids.end()));
    }

    void expect_all_to_go_on_without_the_first_host() {
        for (const Made& match : matches) {
            ASSERT_TRUE(moves_to(*coordinator, match, *hosts[1]));
        }
        ASSERT_TRUE(listeners.play_on());
        EXPECT_EQ(listeners.playing(), 64);
        for (const Made& match : matches) {
            expect_one_whole_story(*coordinator, match);
        }
    }

    /// Nobody else was moved or reconnected, and the cluster still does all that it did.
    void expect_nothing_lost(int players_moved = 0) {
        rig.wait_out_grace(lease);
        ASSERT_TRUE(listeners.play_on());
        EXPECT_EQ(listeners.playing(), 64);
        EXPECT_EQ(listeners.count([](const BeatCounter& one) { return one.irregular_beats > 0; }),
                  0);
        EXPECT_LE(listeners.count(
                      [](const BeatCounter& one) { return one.client.stats().reconnects > 0; }),
                  players_moved);
        EXPECT_TRUE(comes_true([&] {
            const Json party{{"map", "beat"},
                             {"roster", {{{"player", "late"}}, {{"player", "later"}}}}};
            return coordinator->call("POST", "/v1/join", party).status == 200;
        }));

        expect_a_result_of_each_short_match();
        EXPECT_EQ(hosts[0]->metric("tactus_recoveries_total") +
                      hosts[1]->metric("tactus_recoveries_total"),
                  0);

        // The next checkpoint of each match is all that can bring it back.
        const double stored = hosts[0]->metric("tactus_checkpoints_total");
        ASSERT_TRUE(
            comes_true([&] { return hosts[0]->metric("tactus_checkpoints_total") > stored + 10; }));
        hosts[0]->kill();
        expect_all_to_go_on_without_the_first_host();
    }

    void start_with_sentinels(std::string_view options = "") {
        master = &redis.add();
        for (int replica = 0; replica < 2; ++replica) {
            const auto& added = redis.add(fmt::format("replicaof 127.0.0.1 {}\n", master->port));
            replicas.push_back(&added);
            ASSERT_TRUE(comes_true([&] { return mentions(added.log(), "Finished with success"); }));
        }
        std::vector<std::string> places;
        for (int count = 0; count < 3; ++count) {
            sentinels.push_back(&redis.add_sentinel(*master));
            places.push_back(sentinels.back()->place());
        }
        for (const ConfiguredServer* sentinel : sentinels) {
            ASSERT_TRUE(comes_true([&] {
                return std::ranges::all_of(Words{"REPLICAS", "SENTINELS"}, [&](const auto& kind) {
                    return redis.run(*sentinel, {"SENTINEL", kind, "main"}, "watch").items.size() ==
                           2;
                });
            }));
        }
        rig.redis_url =
            fmt::format("rediss+sentinel://tactus:sesame@{}/main{}&sentinel_password=watch{}",
                        fmt::join(places, ","), redis.options(), options);
        start_load();
    }

    /// The master goes on taking writes, and they will die with it.
    void cut_off_the_replicas() {
        set_replicas_password("wrong");
        redis.run(*master, {"CLIENT", "KILL", "TYPE", "replica"});
    }

    void kill_the_cut_off_master() {
        master->process.reset();
        set_replicas_password("root");
    }

    void set_replicas_password(const std::string& password) {
        for (const ConfiguredServer* replica : replicas) {
            redis.run(*replica, {"CONFIG", "SET", "masterauth", password});
        }
    }

    void await_new_master() {
        for (const Member* member : {coordinator, hosts[0], hosts[1]}) {
            ASSERT_TRUE(comes_true([&] { return mentions(member->log(), " is now at "); }));
        }
    }

    /// Three masters, each with a replica.
    void start_with_cluster() {
        Words create{"create"};
        for (int count = 0; count < 6; ++count) {
            nodes.push_back(&redis.add_cluster_node());
            create.push_back(nodes.back()->place());
        }
        create.insert(create.end(), {"--cluster-replicas", "1"});
        redis.manage_cluster(create);
        for (const ConfiguredServer* node : nodes) {
            ASSERT_TRUE(comes_true([&] {
                return mentions(redis.run(*node, {"CLUSTER", "INFO"}).text, "cluster_state:ok");
            }));
        }
        for (std::size_t replica = 3; replica < nodes.size(); ++replica) {
            ASSERT_TRUE(comes_true(
                [&] { return mentions(nodes[replica]->log(), "Finished with success"); }));
        }
        rig.redis_url = "rediss+cluster://tactus:sesame@" + nodes[0]->place() + redis.options();
        start_load();
    }

    SecureRedis redis;
    ConfiguredServer* master = nullptr;
    std::vector<const ConfiguredServer*> replicas;
    std::vector<ConfiguredServer*> sentinels;
    std::vector<ConfiguredServer*> nodes;
    Member* coordinator = nullptr;
    std::array<Member*, 2> hosts{};
    std::vector<Made> matches;
    std::optional<ShortMatches> short_matches;
};

TEST_F(Managed, ASentinelFailoverAfterTheMasterAndASentinelDieLosesNothing) {
    start_with_sentinels();
    master->process.reset();
    sentinels[0]->process.reset();
    await_new_master();
    expect_nothing_lost();
}

TEST_F(Managed, APlannedSentinelFailoverLosesNothingThoughTheOldMasterStillTakesWrites) {
    start_with_sentinels();
    redis.run(*sentinels[2], {"SENTINEL", "FAILOVER", "main"}, "watch");
    await_new_master();
    expect_nothing_lost();
}

TEST_F(Managed, AFailoverThatUndoesAMoveAndAMessageInRedisLeavesEachMatchOnOneHost) {
    start_with_sentinels();
    cut_off_the_replicas();
    coordinator->post(matches[1].path + "/move", {{"host", hosts[0]->udp()}});
    coordinator->post(matches[0].path + "/commands", {{"type", "echo"}, {"data", {{"value", 5}}}});
    ASSERT_TRUE(comes_true([&] { return !outbox(*coordinator, matches[0], "echo").empty(); }));
    kill_the_cut_off_master();
    await_new_master();
    EXPECT_TRUE(moves_to(*coordinator, matches[1], *hosts[0]));
    expect_nothing_lost(8);
    EXPECT_EQ(outbox(*coordinator, matches[0], "echo").size(), 1U);
}

TEST_F(Managed, WaitingForAReplicaSavesTheMatchesOfAHostThatDiesWithTheMaster) {
    start_with_sentinels("&replicas=1");
    cut_off_the_replicas();
    // If this message went out, no checkpoint that the replicas have could be used.
    hosts[0]->post(matches[0].path + "/commands", {{"type", "echo"}, {"data", {{"value", 5}}}});
    ASSERT_TRUE(listeners.play_on(60));
    EXPECT_TRUE(outbox(*coordinator, matches[0], "echo").empty());
    hosts[0]->kill();
    kill_the_cut_off_master();
    expect_a_result_of_each_short_match();
    expect_all_to_go_on_without_the_first_host();
}

TEST_F(Managed, AClusterReshardLosesNothing) {
    start_with_cluster();
    const auto keys_on = [&](int node) { return redis.run(*nodes[node], {"DBSIZE"}).number; };
    const auto id_of = [&](int node) { return redis.run(*nodes[node], {"CLUSTER", "MYID"}).text; };
    ASSERT_GT(keys_on(0), 0);
    ASSERT_GT(keys_on(1), 0);
    EXPECT_TRUE(mentions(failure_of<RedisError>([&] {
                             redis.run(*nodes[0], {"GET", "tactus:b"});
                             redis.run(*nodes[1], {"GET", "tactus:b"});
                         }),
                         "redis+cluster://"));

    // Each slot that has a key goes to the next master, with a pause while it is half moved.
    std::set<std::pair<int, std::string>> slots;
    for (int node = 0; node < 3; ++node) {
        for (const RedisReply& key : redis.run(*nodes[node], {"KEYS", "*"}).items) {
            slots.insert({node, std::to_string(redis_slot_of({"GET", key.text}))});
        }
    }
    for (const auto& [from, slot] : slots) {
        const int to = (from + 1) % 3;
        redis.run(*nodes[to], {"CLUSTER", "SETSLOT", slot, "IMPORTING", id_of(from)});
        redis.run(*nodes[from], {"CLUSTER", "SETSLOT", slot, "MIGRATING", id_of(to)});
        for (std::vector<RedisReply> keys;
             !(keys = redis.run(*nodes[from], {"CLUSTER", "GETKEYSINSLOT", slot, "1"}).items)
                  .empty();) {
            redis.run(*nodes[from], {"MIGRATE", "127.0.0.1", std::to_string(nodes[to]->port),
                                     keys[0].text, "0", "5000", "AUTH", "root"});
            std::this_thread::sleep_for(100ms);
        }
        for (const int node : {to, from}) {
            redis.run(*nodes[node], {"CLUSTER", "SETSLOT", slot, "NODE", id_of(to)});
        }
    }
    ASSERT_TRUE(comes_true([&] {
        return failure_of<std::runtime_error>(
                   [&] { redis.manage_cluster({"check", nodes[0]->place()}); }) == "(no error)";
    }));
    redis.manage_cluster({"reshard", nodes[0]->place(), "--cluster-from", id_of(0), "--cluster-to",
                          id_of(1), "--cluster-slots", "3000"});
    expect_nothing_lost();
}

TEST_F(Managed, AClusterMasterThatFallsSilentLosesNothing) {
    start_with_cluster();
    nodes[0]->process->signal(SIGSTOP);
    await_new_master();
    expect_nothing_lost();
}

TEST_F(Managed, AClusterMasterThatDiesLosesNothing) {
    start_with_cluster();
    nodes[0]->process.reset();
    await_new_master();
    expect_nothing_lost();
}

TEST_F(Managed, APostgresFailoverToTheNextHostInTheUrlLosesNothing) {
    TestPostgres standby;
    standby.follow(rig.postgres);
    const auto primary = sql::open_postgres(rig.postgres.url());
    primary->run_script("ALTER SYSTEM SET synchronous_standby_names = '*'");
    primary->run("SELECT pg_reload_conf()");
    // The standby comes first, so it has to be passed over.
    rig.database_url = postgres_url(standby.port(), rig.postgres.port());
    start_load();
    rig.postgres.kill();
    ASSERT_TRUE(listeners.play_on(40));
    standby.promote();
    expect_nothing_lost();
}

class Pooled : public Managed, public testing::WithParamInterface<const char*> {};

TEST_P(Pooled, PgBouncerWithTlsStallsOnNoReplyAndAnOutageBehindItLosesNothing) {
    std::filesystem::permissions(redis.folder.path(), std::filesystem::perms::all);
    std::filesystem::permissions(redis.files.key, std::filesystem::perms::all);
    redis.folder.write("users", "\"tactus\" \"\"\n");
    // Long buffers give TLS records that are longer than libpq reads at once.
    ConfiguredServer pooler(
        "pgbouncer",
        fmt::format(
            "[databases]\npostgres = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
            "listen_port = PORT\nunix_socket_dir =\nauth_type = trust\nauth_file = {}/users\n"
            "pool_mode = {}\nserver_login_retry = 1\npkt_buf = 65536\nclient_tls_sslmode = "
            "require\n"
            "client_tls_cert_file = {}\nclient_tls_key_file = {}\n{}",
            rig.postgres.port(), redis.folder.path().string(), GetParam(),
            redis.files.certificate.string(), redis.files.key.string(),
            getuid() == 0 ? "user = postgres\n" : ""),
        {}, "process up");
    rig.database_url =
        fmt::format("postgresql://tactus@{}/postgres?sslmode=verify-full&sslrootcert={}",
                    pooler.place(), redis.authority.file().string());
    const auto connection = sql::open_postgres(rig.database_url);
    for (int width = 1; width < 120; ++width) {
        const sql::Answer answer =
            connection->run("SELECT repeat('x', $1::int) FROM generate_series(1, 400)", {width});
        EXPECT_EQ(answer.rows.size(), 400U);
    }

    start_load();
    rig.postgres.kill();
    ASSERT_TRUE(listeners.play_on(40));
    rig.postgres.start();
    ASSERT_TRUE(comes_true([&] { return coordinator->call("GET", "/v1/outbox").status == 200; }));
    expect_nothing_lost();
}

INSTANTIATE_TEST_SUITE_P(Modes, Pooled, testing::Values("session", "transaction"));

}  // namespace
}  // namespace tactus::detail
