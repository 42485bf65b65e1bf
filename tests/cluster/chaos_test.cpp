// Seeded random sequences of kills, stops, full disks, outages, drains and patches. After each,
// every world must be running once, with each of its coins banked once. tests/system/chaos runs it.
#include <random>

#include "cluster/world_fixture.hpp"
#include "support/small_disk.hpp"

namespace tactus::detail {
namespace {

constexpr int sequences_in_a_test = 10;

/// The parameter is the seed. Half of the seeds run a cluster, a quarter a lone host on SQLite, and
/// a quarter one on PostgreSQL.
class Chaos : public WorldTest, public testing::WithParamInterface<int> {
protected:
    void SetUp() override {
        ASSERT_TRUE(disk_) << "this process may not mount a file system";
        if (GetParam() % 2 == 0) {
            coordinator_ = &rig.add_coordinator();
            hosts_ = {&rig.add_host(), &rig.add_host()};
        } else {
            hosts_ = {&rig.add_lone_host(GetParam() % 4 == 1 ? Words{} : on_postgres())};
        }
    }

    void run_sequence() {
        std::array<Made, 2> mints;
        for (Made& world : mints) {
            world = create(api(), "mint");
        }
        for (int faults = 2 + pick(3); faults > 0; --faults) {
            play(mints);
            strike();
        }
        play(mints);
        heal();
        for (const Made& world : mints) {
            expect_each_coin_banked_once(api(), world);
            EXPECT_TRUE(comes_true([&] {
                return std::ranges::count_if(
                           hosts_, [&](const Member* host) { return runs(*host, world); }) == 1;
            }));
        }
        EXPECT_EQ(api().get("/v1/matches")["matches"].size(), mints.size());
        for (const Made& world : mints) {
            ASSERT_TRUE(comes_true([&] {
                api().call("DELETE", world.path);
                return api().get(world.path + "/history")["status"] == "ended";
            }));
        }
        if (std::exchange(is_patched_, false)) {
            replace_hosts();
        }
    }

    std::string story;

private:
    int pick(int choices) { return static_cast<int>(random_() % choices); }

    Member& api() const { return coordinator_ != nullptr ? *coordinator_ : *hosts_[0]; }

    /// Each host is asked itself, since the coordinator may be dead, and an old owner may still
    /// answer.
    void play(std::span<const Made> mints) {
        for (int orders = 1 + pick(3); orders > 0; --orders) {
            std::this_thread::sleep_for(pick(700) * 1ms);
            const Made& world = mints[pick(2)];
            for (Member* host : hosts_) {
                if (!host->process().has_ended()) {
                    order_banking(*host, world);
                }
            }
        }
        std::this_thread::sleep_for(pick(1200) * 1ms);
    }

    /// As an init system does: a drain that has nowhere to send its worlds is cut short.
    static void stop_in_time(Member& host, int signal) {
        host.process().signal(signal);
        const Instant deadline = SystemClock().now() + 3s;
        comes_true([&] { return host.process().has_ended() || SystemClock().now() > deadline; });
        host.kill();
    }

    void replace_hosts() {
        set_patched(is_patched_);
        for (Member* host : hosts_) {
            stop_in_time(*host, SIGTERM);
            host->restart();
        }
    }

    void take_host_down(Member& host, int signal) {
        stop_in_time(host, signal);
        if (pick(3) > 0) {
            story += " and restart";
            host.restart();
        }
    }

    void strike() {
        Member& host = *hosts_[pick(static_cast<int>(hosts_.size()))];
        const std::vector<std::pair<std::string, std::function<void()>>> faults{
            {"kill", [&] { take_host_down(host, SIGKILL); }},
            {"stop", [&] { take_host_down(host, SIGINT); }},
            {"drain", [&] { take_host_down(host, SIGTERM); }},
            {"full disk", [&] { disk_.fill(); }},
            {"patch",
             [&] {
                 is_patched_ = true;
                 replace_hosts();
             }},
            {"PostgreSQL down or up", [&] { set_postgres_up(!is_postgres_up_); }},
            {"Redis down or up", [&] { set_redis_up(!is_redis_up_); }},
            {"power cut", [&] {
                 std::ranges::for_each(hosts_, &Member::kill);
                 api().kill();
                 set_postgres_up(false);
                 set_redis_up(false);
             }}};
        const auto& [name, fault] = faults[pick(static_cast<int>(faults.size()))];
        story += "; " + name;
        fault();
    }

    void set_postgres_up(bool is_up) {
        if (std::exchange(is_postgres_up_, is_up) != is_up) {
            is_up ? rig.postgres.start() : rig.postgres.kill();
        }
    }

    void set_redis_up(bool is_up) {
        if (std::exchange(is_redis_up_, is_up) != is_up) {
            is_up ? rig.redis.start() : rig.redis.kill();
        }
    }

    /// The processes start before the services that they need.
    void heal() {
        std::vector<Member*> members = hosts_;
        members.push_back(&api());
        for (Member* member : members) {
            if (member->process().has_ended()) {
                member->restart();
            }
        }
        disk_.free();
        set_postgres_up(true);
        set_redis_up(true);
        ASSERT_TRUE(comes_true([&] { return api().call("GET", "/v1/outbox").status == 200; }));
    }

    SmallDisk disk_{rig.folder.path() / "data"};
    std::mt19937 random_{static_cast<unsigned>(GetParam())};
    Member* coordinator_ = nullptr;
    std::vector<Member*> hosts_;
    bool is_patched_ = false;
    bool is_postgres_up_ = true;
    bool is_redis_up_ = true;
};

TEST_P(Chaos, EveryWorldRunsOnceAndEveryCoinIsBankedOnce) {
    for (int sequence = 0; sequence < sequences_in_a_test && !HasFailure(); ++sequence) {
        story = "seed " + std::to_string(GetParam()) + ", sequence " + std::to_string(sequence);
        run_sequence();
        std::cout << story << std::endl;
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Chaos, testing::Range(0, 20));

}  // namespace
}  // namespace tactus::detail
