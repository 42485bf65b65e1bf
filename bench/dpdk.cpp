// scripts/bench dpdk: the most matches that one shard sustains over memif, against the matches that
// the kernel floor's CPU cost allows a core.
#include <cmath>
#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

#include "served_load.hpp"

namespace tactus::detail::bench {
namespace {

constexpr double target_multiple = 3;
constexpr double most_control_share = 0.07;
constexpr Duration sustain_for = 30s;
constexpr Duration probe_length = 2s;

/// The floor is measured this often before the server's run, and as often after.
constexpr int floor_runs = 3;

/// By then the last attempt must be over.
constexpr Duration time_allowed = 185s;

/// The share of its core that the whole server may use. On a full core history and recordings fall
/// behind, which no tick shows.
constexpr double most_core_share = 0.95;

/// When a hypervisor takes more of the time than this, a failure says little about the load.
constexpr double most_stolen = 0.03;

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

/// The time that a hypervisor has kept from the mean core, since the machine started.
Duration stolen_time() {
    std::ifstream stat("/proc/stat");
    std::string label;
    std::int64_t jiffies = 0;
    stat >> label;
    for (int column = 0; column < 8; ++column) {
        stat >> jiffies;
    }
    return Duration{1s} / sysconf(_SC_CLK_TCK) * jiffies / sysconf(_SC_NPROCESSORS_ONLN);
}

double core_share(const Period& period) {
    return period.count("process_cpu_seconds_total") / period.seconds();
}

/// As many matches as would take all of the core that is allowed, going by what these take.
int matches_to_fill_the_core(ServedLoad& served, int matches, double share_of_empty_matches) {
    served.trial().resize(matches);
    served.watch(probe_length);
    const double share = served.watch(2 * probe_length).cpu_share - share_of_empty_matches;
    return static_cast<int>(matches * most_core_share / share);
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

/// Starts from what would fill the core, and takes matches away until they last 30 s. A climb from
/// below would end at the machine's first hiccup.
Capacity find_sustained(const Load& load, double floor_matches, Instant deadline,
                        double& control_share) {
    const auto within_reach = [&](double matches) {
        return std::clamp(static_cast<int>(std::min(matches, 6 * floor_matches)), 1, most_matches);
    };
    const int ceiling = within_reach(most_matches);
    ServedLoad served(load, {.matches = ceiling, .thin = true}, ServedLoad::Path::memif);
    Trial& trial = served.trial();
    // A shard that is 80% busy takes no new match, but it plays those that it has.
    trial.run().reserve_matches(ceiling);
    served.watch(probe_length);
    const double share_for_each_empty = served.watch(probe_length).cpu_share / ceiling;
    const auto project_from = [&](double count) {
        const int playing = within_reach(count);
        return matches_to_fill_the_core(served, playing,
                                        share_for_each_empty * (ceiling - playing));
    };
    int matches = within_reach(project_from(0.75 * project_from(0.5 * floor_matches)));
    trial.resize(matches);
    trial.run().end_reserved_matches();

    Capacity capacity{.limit = "server", .shortfall = "more would fill its core"};
    while (matches > 0) {
        trial.resize(matches);
        const Duration stolen_before = stolen_time();
        const ThreadTimes before = read_thread_times(served.process());
        Period period = attempt(served);
        control_share = control_share_of(read_thread_times(served.process(), before));
        const double stolen = to_seconds(stolen_time() - stolen_before) / period.seconds();
        capacity.judge(period);
        if (capacity.best && core_share(period) > most_core_share) {
            capacity = {{}, "server", "its core was full, so history could fall behind"};
        }
        trial.note(period, {{"sustained", capacity.best ? 1 : 0}});
        const Duration left = deadline - SystemClock().now();
        if (capacity.best || left < sustain_for + 2s) {
            break;
        }
        fmt::print(stderr, "After {:.0f} s, {:.1f}% of them stolen: {}\n", period.seconds(),
                   100 * stolen, capacity.shortfall);
        // With time for only one more attempt, cut more, so that it succeeds.
        const double kept = left < 2 * sustain_for ? 0.85 : stolen > most_stolen ? 0.99 : 0.95;
        matches = static_cast<int>(matches * kept);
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
    figures.add("server_cpu_share", core_share(period));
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
    const Instant start = SystemClock().now();
    const Duration stolen_before = stolen_time();
    const Load load = load_on_two_cores(32);
    const PacketSizes sizes = measure_server(load).sizes;
    std::vector<double> floor_shares;
    measure_floors(load, sizes, floor_shares);
    double control_share = 0;
    const Capacity capacity =
        find_sustained(load, 1 / median(floor_shares), start + time_allowed, control_share);
    measure_floors(load, sizes, floor_shares);

    const int sustained = capacity.best ? capacity.best->end().matches : 0;
    Figures figures;
    figures.heading("One shard over memif, for 30 s");
    figures.add("matches_sustained", sustained);
    figures.add("floor_cpu_share", median(floor_shares));
    figures.add("floor_matches", 1 / median(floor_shares));
    figures.add("floor_multiple", sustained * median(floor_shares));
    figures.add("floor_multiple_target", target_multiple);
    figures.add("control_threads_share", control_share);
    figures.add("control_threads_share_target", most_control_share);
    figures.add("limit", capacity.limit);
    figures.add("shortfall", capacity.shortfall);
    figures.add("stolen_share", to_seconds(stolen_time() - stolen_before) /
                                    to_seconds(SystemClock().now() - start));
    if (capacity.best) {
        describe(*capacity.best, figures);
    }
    figures.print(json);
    return figures.number("floor_multiple") >= target_multiple &&
                   control_share <= most_control_share
               ? 0
               : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run_dpdk);
}
