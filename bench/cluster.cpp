// scripts/bench cluster: what keeping matches safe costs, and what a drain and a kill cost players.
//
// Each part runs a real cluster with 8 full matches. The first, left alone, is the baseline of the
// others. Its own baseline is the shard's thread, against which every other thread is counted.
#include <csignal>
#include <fstream>

#include <tactus/control/cluster/reconnect_cache.hpp>
#include <tactus/net/io/system_clock.hpp>

#include "cluster_load.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int full_matches = 8;
constexpr double steps_per_second = 60;

/// Totals since the start, so that two of them give a window's.
struct Costs {
    double shard_s = 0;
    double other_threads_s = 0;
    double capture_s = 0;  ///< Part of the shard's.
    double checkpoints = 0;
    double checkpoint_bytes = 0;
};

double redis_figure(const TestRedis& redis, const std::string& name) {
    const std::string info = redis.run({"INFO"}).text;
    return std::stod(info.substr(info.find("\n" + name + ":") + name.size() + 2));
}

void add_thread_times(pid_t process, Costs& costs) {
    for (const auto& thread :
         std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process))) {
        std::string name;
        double nanoseconds = 0;
        std::ifstream(thread.path() / "comm") >> name;
        std::ifstream(thread.path() / "schedstat") >> nanoseconds;
        (name.starts_with("shard-") ? costs.shard_s : costs.other_threads_s) += nanoseconds / 1e9;
    }
}

Costs read_counters(const Member& host) {
    return {.capture_s = host.metric("tactus_checkpoint_shard_seconds_total"),
            .checkpoints = host.metric("tactus_checkpoints_total"),
            .checkpoint_bytes = host.metric("tactus_checkpoint_bytes_total")};
}

/// Gives Redis what 10,000 full matches would in some seconds, each with this real checkpoint.
void measure_redis(const TestRedis& server, const std::string& checkpoint, Figures& figures) {
    constexpr std::uint64_t matches = 10'000;
    constexpr int seconds = 3;
    constexpr int seat_renewal_s = 30;
    Redis redis(RedisUrl::parse(server.url()), 10s);
    ReconnectCache cache(redis);
    const auto write_all = [&](int seats_of_one_in) {
        std::vector<PackedCheckpoint> batch;
        std::vector<SeatRecord> seats;
        for (std::uint64_t id = 1; id <= matches; ++id) {
            batch.push_back({{{id}, 1, "203.0.113.7:7777/3fa2c1d0", 0, "arena"}, checkpoint});
            for (int seat = 0; id % seats_of_one_in == 0 && seat < Load::players; ++seat) {
                seats.push_back({fmt::format("player-{}-{}", id, seat), {id}, seat_at(seat)});
            }
            // A host of 100 matches in 16 shards has one or two due on a shard in each round.
            if (batch.size() == 2) {
                cache.store(std::exchange(batch, {}));
                cache.record(std::exchange(seats, {}));
            }
        }
    };
    const auto cpu_s = [&] {
        return redis_figure(server, "used_cpu_sys") + redis_figure(server, "used_cpu_user");
    };
    write_all(1);
    const double cpu_before = cpu_s();
    const double bytes_before = redis_figure(server, "total_net_input_bytes");
    for (int second = 0; second < seconds; ++second) {
        write_all(seat_renewal_s);
    }
    figures.heading("Redis, for 10,000 such matches");
    figures.add("redis_core_share", (cpu_s() - cpu_before) / seconds);
    figures.add("redis_mb_in_per_s",
                (redis_figure(server, "total_net_input_bytes") - bytes_before) / seconds / 1e6);
    figures.add("redis_memory_mb", redis_figure(server, "used_memory") / 1e6);
}

bool measure_calm(Figures& figures) {
    constexpr Duration window = 10s;
    ClusterLoad load(full_matches, window + 4s);
    std::this_thread::sleep_for(2s);
    // The threads' times are read inside the counters, so that reading those is not in them.
    Costs before = read_counters(load.host);
    add_thread_times(load.host.process().pid(), before);
    std::this_thread::sleep_for(window);
    Costs times;
    add_thread_times(load.host.process().pid(), times);
    const Costs after = read_counters(load.host);

    const double match_seconds = full_matches * to_seconds(window);
    const double capture_s = after.capture_s - before.capture_s;
    const double play_s = times.shard_s - before.shard_s - capture_s;
    const double keeping_s = times.other_threads_s - before.other_threads_s + capture_s;
    figures.heading("Left alone, for each match");
    figures.add("play_cpu_us_per_s", 1e6 * play_s / match_seconds);
    figures.add("keeping_cpu_us_per_s", 1e6 * keeping_s / match_seconds);
    figures.add("of_that_on_the_shard_us_per_s", 1e6 * capture_s / match_seconds);
    figures.add("keeping_over_play_share", keeping_s / play_s);
    figures.add_ratio("checkpoint_bytes", after.checkpoint_bytes - before.checkpoint_bytes,
                      after.checkpoints - before.checkpoints);
    const std::string id = load.paths[0].substr(load.paths[0].rfind('/') + 1);
    const RedisReply checkpoint = load.rig.redis.run({"HGET", "tactus:match:" + id, "checkpoint"});
    const bool all_stayed = load.finish("calm", figures);
    measure_redis(load.rig.redis, checkpoint.text, figures);
    return all_stayed && keeping_s < 0.1 * play_s;
}

bool measure_drain(Figures& figures) {
    ClusterLoad load(full_matches, 6s);
    std::this_thread::sleep_for(2s);
    const Instant start = SystemClock().now();
    load.host.process().signal(SIGTERM);
    const bool has_exited = load.host.process().status() == 0;
    figures.heading("Drained");
    figures.add("drain_s", to_seconds(SystemClock().now() - start));
    return load.finish("drain", figures) && has_exited &&
           figures.number("drain_snapshot_gap_ms_max") < 250;
}

bool measure_kill(Figures& figures) {
    ClusterLoad load(full_matches, 12s);
    load.rig.wait_out_grace(2s);
    const nlohmann::json last_seen = load.host.get("/v1/matches").at("matches");
    const Instant death = SystemClock().now();
    load.host.kill();
    comes_true([&] {
        std::this_thread::sleep_for(20ms);
        return load.spare->metric("tactus_recoveries_total") == full_matches;
    });
    figures.heading("Killed");
    figures.add("resumed_after_s", to_seconds(SystemClock().now() - death));

    double steps_lost = 0;
    for (std::size_t index = 0; index < load.paths.size(); ++index) {
        const auto epochs = load.coordinator.get(load.paths[index] + "/history").at("epochs");
        steps_lost = std::max(steps_lost, last_seen.at(index).at("step").get<double>() -
                                              epochs.back().at("from_step").get<double>());
    }
    figures.add("play_lost_s_max", steps_lost / steps_per_second);
    return load.finish("kill", figures) && figures.number("kill_snapshot_gap_ms_max") < 5000 &&
           steps_lost <= 2 * steps_per_second;
}

int run(bool json) {
    load_on_two_cores(full_matches);
    Figures figures;
    const std::array met{measure_calm(figures), measure_drain(figures), measure_kill(figures)};
    figures.print(json);
    return std::ranges::count(met, false) == 0 ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run);
}
