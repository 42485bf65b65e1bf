// scripts/bench dpdk: the most matches that one shard sustains over memif, against the matches that
// the kernel floor's CPU cost allows a core.
#include <cmath>

#include <fmt/format.h>

#include "served_load.hpp"

namespace tactus::bench {
namespace {

constexpr double target_multiple = 3.5;
constexpr Duration sustain_for = 30s;
constexpr Duration probe_length = 2s;

/// The floor is measured this often before the server's run, and as often after.
constexpr int floor_runs = 3;

/// By then the last attempt must be over.
constexpr Duration time_allowed = 185s;

/// The most that a shard takes by default.
constexpr int most_matches = 1024;

void measure_floors(const Load& load, PacketSizes sizes, std::vector<double>& shares) {
    for (int run = 0; run < floor_runs; ++run) {
        const Measurement floor = measure_floor(load, sizes);
        fmt::print(stderr, "kernel floor {:.3f}% of a core for each match{}\n",
                   100 * floor.core_share_per_match, floor.is_void() ? "  void" : "");
        if (!floor.is_void()) {
            shares.push_back(floor.core_share_per_match);
        }
    }
    if (shares.empty()) {
        throw std::runtime_error("the kernel floor lost packets; the machine is busy or too slow");
    }
}

/// The whole 30 s, unless they are sure to fail: then as much of them as has passed.
Period attempt(ServedLoad& served) {
    const Moment start = served.trial().now();
    while (true) {
        const Duration left = start.time + sustain_for - SystemClock().now();
        Period period(start, served.watch(std::min<Duration>(left, 1s)).period.end());
        const double part = period.seconds() / to_seconds(sustain_for);
        if (part >= 1 || period.late_tick_share() * part > Period::most_late_ticks ||
            period.bots().loss() * part >= Period::most_loss) {
            return period;
        }
    }
}

/// Climbs in short stages, then holds the best of them for 30 s, with fewer matches until it lasts.
Capacity find_sustained(const Load& load, double floor_matches, Instant deadline) {
    const auto times_floor = [&](double multiple) {
        return std::clamp(static_cast<int>(multiple * floor_matches), 1, most_matches);
    };
    const int ceiling = times_floor(6);
    ServedLoad served(load, {.matches = ceiling, .thin = true}, ServedLoad::Path::memif);
    Trial& trial = served.trial();
    // A shard that is 80% busy takes no new match, but it plays those that it has.
    trial.run().reserve_matches(ceiling);
    Capacity capacity =
        find_capacity(trial, times_floor(1), times_floor(0.5), ceiling, probe_length);
    trial.run().end_reserved_matches();

    // What lasts two seconds is at the very edge.
    for (int matches = trial.run().matches() * 97 / 100; matches > 0;) {
        trial.resize(matches);
        Period period = attempt(served);
        capacity.judge(period);
        trial.note(period, {{"sustained", capacity.best ? 1 : 0}});
        const Duration left = deadline - SystemClock().now();
        if (capacity.best || left < sustain_for + 2s) {
            break;
        }
        fmt::print(stderr, "After {:.0f} s: {}\n", period.seconds(), capacity.shortfall);
        // With time for only one more, it had better last.
        matches = static_cast<int>(matches * (left < 2 * sustain_for ? 0.85 : 0.95));
    }
    return capacity;
}

void describe(const Period& period, Figures& figures) {
    const double player_seconds = period.end().wanted * period.seconds();
    figures.heading("While it was sustained");
    figures.add("seconds", period.seconds());
    figures.add("packets_per_s", period.packets_per_second());
    figures.add("loss_share", period.bots().loss());
    figures.add("late_tick_share", period.late_tick_share());
    figures.add("missed_input_share", period.missed_input_share());
    figures.add("shard_busy_share", period.busy_share());
    figures.add("generator_busy_share", period.bots().busy_share());
    figures.add("snapshot_bytes_mean",
                period.bots().share(&BotTotals::snapshot_bytes, &BotTotals::snapshots));
    figures.add("shots_per_player_s", period.count("tactus_shots_total") / player_seconds);
    figures.add("hits_per_player_s", period.count("tactus_hits_total") / player_seconds);
    figures.add("snapshots_decoded",
                std::llround(period.bots().count(&BotTotals::snapshots_decoded)));
    figures.add("memory_mib", period.memory_mib());
}

int run_dpdk(bool json) {
    const Instant deadline = SystemClock().now() + time_allowed;
    const Load load = load_on_two_cores(32);
    const PacketSizes sizes = measure_server(load).sizes;
    std::vector<double> floor_shares;
    measure_floors(load, sizes, floor_shares);
    const Capacity capacity = find_sustained(load, 1 / median(floor_shares), deadline);
    measure_floors(load, sizes, floor_shares);

    const int sustained = capacity.best ? capacity.best->end().matches : 0;
    Figures figures;
    figures.heading("One shard over memif, for 30 s");
    figures.add("matches_sustained", sustained);
    figures.add("floor_cpu_share", median(floor_shares));
    figures.add("floor_matches", 1 / median(floor_shares));
    figures.add("floor_multiple", sustained * median(floor_shares));
    figures.add("floor_multiple_target", target_multiple);
    figures.add("limit", capacity.limit);
    figures.add("shortfall", capacity.shortfall);
    if (capacity.best) {
        describe(*capacity.best, figures);
    }
    figures.print(json);
    return figures.number("floor_multiple") >= target_multiple ? 0 : 1;
}

}  // namespace
}  // namespace tactus::bench

int main(int argc, char** argv) {
    return tactus::bench::run_main(argc, argv, tactus::bench::run_dpdk);
}
