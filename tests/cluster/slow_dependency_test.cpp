// Real hosts and coordinators whose database, Redis, peer or log reader stops serving them.
#include <csignal>
#include <future>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tactus/control/http/client.hpp>
#include <tactus/control/storage/sql/connection.hpp>

#include "cluster/pressure.hpp"

namespace tactus::detail {
namespace {

/// Zero if no answer came in time, and then the client has gone.
int status_within(Duration patience, const ClusterRig& rig, const Member& api,
                  std::string_view method, const std::string& path, std::string_view body = {},
                  HttpHeaders headers = {}) {
    try {
        return HttpClient(api.url(), rig.keys.api, patience)
            .request(method, path, body, std::move(headers))
            .status;
    } catch (const std::runtime_error&) {
        return 0;
    }
}

/// Stops a process and its children for as long as it lasts.
class Frozen {
public:
    explicit Frozen(pid_t parent) : pids_{parent} {
        ::kill(parent, SIGSTOP);
        std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", parent));
        for (pid_t child = 0; children >> child;) {
            ::kill(pids_.emplace_back(child), SIGSTOP);
        }
    }
    Frozen(const Frozen&) = delete;
    ~Frozen() {
        std::ranges::for_each(pids_, [](pid_t pid) { ::kill(pid, SIGCONT); });
    }

private:
    std::vector<pid_t> pids_;
};

int times_in(const std::string& text, std::string_view part) {
    int count = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

TEST(SlowDependency, AStoppedDatabaseHoldsUpNeitherHealthNorTicketsAndNothingRunsAfterTheThaw) {
    ClusterRig rig(one_shard);
    const Member& host = rig.add_host();
    const Member& api = rig.add_coordinator();
    const std::string match = path_of(create(api, "arena"));
    const auto keyed = [&](int key, Duration patience) {
        return status_within(patience, rig, api, "POST", "/v1/matches", R"({"map": "arena"})",
                             {{"Idempotency-Key", std::to_string(key)}});
    };
    {
        const Frozen database(rig.postgres.pid());
        std::vector<std::future<int>> creates;
        for (int key = 0; key < 75; ++key) {
            creates.push_back(std::async(std::launch::async, keyed, key, 1s));
            std::this_thread::sleep_for(1000ms / 15);
            if (key % 15 == 14) {
                EXPECT_EQ(status_within(1s, rig, api, "GET", "/healthz"), 200);
                EXPECT_EQ(
                    status_within(2s, rig, api, "POST", match + "/tickets", R"({"player": "ann"})"),
                    201);
            }
        }
        EXPECT_EQ(creates.back().get(), 503);
    }
    EXPECT_TRUE(comes_true([&] { return keyed(100, 10s) / 100 == 2; }));
    EXPECT_EQ(host.get("/v1/matches")["matches"].size(), 2U);
}

TEST(SlowDependency, TenSlowHistoryQueriesDelayNothingElseAndStopAtTheirDeadline) {
    ClusterRig rig(one_shard + "[api]\ndeadline_s = 3\n");
    const Member& host = rig.add_lone_host({"--database", "sqlite:slow.db"});
    const std::string match = path_of(create(host, "arena"));
    // Reading a match's epochs now never ends.
    sql::open_sqlite(rig.folder.path() / "slow.db")
        ->run_script(
            "ALTER TABLE match_epochs RENAME TO epochs; CREATE VIEW match_epochs AS "
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
            "SELECT i AS match_id, i AS epoch, '' AS host, 0 AS from_step, '' AS cause, "
            "0 AS time, '' AS from_host FROM n");
    std::vector<std::future<ApiAnswer>> queries(10);
    for (auto& query : queries) {
        query =
            std::async(std::launch::async, [&] { return host.call("GET", match + "/history"); });
    }
    std::this_thread::sleep_for(300ms);
    for (const char* path : {"/healthz", "/readyz", "/metrics", "/v1/outbox"}) {
        EXPECT_EQ(status_within(2s, rig, host, "GET", path), 200) << path;
    }
    EXPECT_EQ(status_within(2s, rig, host, "POST", "/v1/matches", R"({"map": "arena"})"), 201);
    for (auto& query : queries) {
        const ApiAnswer answer = query.get();
        EXPECT_EQ(answer.status, 503);
        EXPECT_TRUE(mentions(answer.json.dump(), "deadline"));
    }
}

TEST(SlowDependency, AStoppedHostFailsFastAndDropsWhatWasAbandoned) {
    ClusterRig rig(one_shard + "[cluster]\nlease_ms = 30000\n");
    Member& host = rig.add_host();
    const Member& api = rig.add_coordinator();
    const std::string match = path_of(create(api, "arena"));
    const auto ticket = [&](std::string_view body, Duration patience) {
        return status_within(patience, rig, api, "POST", match + "/tickets", body);
    };
    {
        const Frozen stopped(host.process().pid());
        EXPECT_EQ(ticket(R"({"player": "gone"})", 10s), 503);
        std::this_thread::sleep_for(1500ms);
        EXPECT_EQ(ticket(R"({"player": "gone"})", 1s), 503);
    }
    EXPECT_TRUE(comes_true([&] { return ticket(R"({"player": "ann"})", 10s) == 201; }));
    EXPECT_EQ(host.get(match + "/players")["players"].size(), 1U);
}

TEST(SlowDependency, ALogThatNobodyReadsIsDroppedAndCounted) {
    const WorkFolder folder;
    folder.write("server.toml", one_shard);
    const std::filesystem::path fifo = folder.path() / "log";
    ASSERT_EQ(::mkfifo(fifo.c_str(), 0600), 0);
    const Descriptor pipe(::open(fifo.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
    const auto fill_pipe = [&] {
        while (::write(pipe.number(), "\n", 1) == 1) {
        }
    };
    fill_pipe();
    const std::string key = Keys::random().api;
    Child host(folder,
               {"serve", "--config", "server.toml", "--data-dir", "data", "--udp", "127.0.0.1:0",
                "--http", "127.0.0.1:0"},
               {"TACTUS_API_KEY=" + key}, wrapper(folder, "exec 2>log"));
    ASSERT_TRUE(comes_true([&] { return !folder.read("data/addresses.json").empty(); }));
    const std::string url = nlohmann::json::parse(folder.read("data/addresses.json"))["http"];
    HttpClient api(url, key);
    EXPECT_EQ(api.request("POST", "/v1/matches", R"({"map": "arena"})").status, 201);
    for (int round = 0; round < 1200; ++round) {
        api.request("POST", "/v1/cordon", R"({"cordoned": true})");
        api.request("POST", "/v1/cordon", R"({"cordoned": false})");
    }
    const std::string metrics = api.request("GET", "/metrics").body;
    EXPECT_TRUE(mentions(metrics, "\ntactus_log_lines_dropped_total "));
    EXPECT_FALSE(mentions(metrics, "\ntactus_log_lines_dropped_total 0"));

    std::string logged;
    EXPECT_TRUE(comes_true([&] {
        std::array<char, 65536> bytes{};
        logged.append(bytes.data(),
                      std::max<ssize_t>(::read(pipe.number(), bytes.data(), bytes.size()), 0));
        return times_in(logged, "were dropped") == 1;
    }));
    EXPECT_TRUE(mentions(logged, "created, map arena"));
    fill_pipe();
    host.signal(SIGTERM);
    EXPECT_EQ(host.status(), 0);
}

struct Refusal {
    RedisCommand begin;
    RedisCommand end;
    std::string_view words;
};

void expect_one_named_outage(const Refusal& refusal) {
    ClusterRig rig(one_shard);
    const Member& host = rig.add_host();
    const Member& api = rig.add_coordinator();
    const std::string match = path_of(create(api, "arena"));
    api.post(match + "/tickets", {{"player", "ann"}});
    rig.redis.run(refusal.begin);
    ASSERT_TRUE(
        comes_true([&] { return rig.redis.run({"KEYS", "tactus:host:*[^i]"}).items.empty(); }));
    EXPECT_EQ(create(api, "arena").status, 201);
    EXPECT_TRUE(mentions(api.call("POST", match + "/kick", {{"player", "ann"}}).json.dump(),
                         refusal.words));
    rig.redis.run(refusal.end);
    for (const Member* member : {&api, &host}) {
        EXPECT_TRUE(comes_true([&] { return member->metric("tactus_redis_up") == 1; }));
        EXPECT_EQ(create(api, "arena").status, 201);
        EXPECT_EQ(times_in(member->log(), refusal.words), 1) << member->log();
        EXPECT_EQ(times_in(member->log(), "is back"), 1) << member->log();
    }
    EXPECT_EQ(api.get(match)["epoch"], 1);
}

TEST(RedisRefusingWrites, AtMaxmemoryIsOneOutage) {
    expect_one_named_outage({{"CONFIG", "SET", "maxmemory", "1"},
                             {"CONFIG", "SET", "maxmemory", "0"},
                             "out of memory"});
}

TEST(RedisRefusingWrites, ForWantOfReplicasIsOneOutage) {
    expect_one_named_outage({{"CONFIG", "SET", "min-replicas-to-write", "1"},
                             {"CONFIG", "SET", "min-replicas-to-write", "0"},
                             "too few replicas"});
}

}  // namespace
}  // namespace tactus::detail
