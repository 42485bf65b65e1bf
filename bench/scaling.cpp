// scripts/bench scaling: how a match's cost grows with the matches on its shard, what memory it
// takes, and whether a second shard slows the first.
#include <deque>
#include <fstream>
#include <thread>

#include <fmt/format.h>
#include <unistd.h>

#include <tactus/app/figures.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/shard/cpus.hpp>

#include "fed_shard.hpp"
#include "measurement.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int rounds = 7;
constexpr Duration window = 400ms;
/// Time to warm the CPU's caches again after another shard has used them.
constexpr Duration settling = 100ms;

constexpr double most_cost_growth = 1.3;
constexpr double most_over_cipher = 5;
constexpr double most_bytes_per_match = 1'000'000;
constexpr double most_snapshot_bytes = 400;
constexpr double least_speedup = 1.8;

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

double resident_bytes() {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// The share of a core that one match takes.
double core_share(FedShard& shard) {
    shard.run(settling);
    return to_seconds(shard.run(window)) / to_seconds(window) / shard.matches();
}

/// The same for a match's cipher work alone.
double cipher_share() {
    constexpr int ticks = 2000;
    CipherWork work;
    const Instant start = SystemClock().now();
    for (int tick = 0; tick < ticks; ++tick) {
        work.run();
    }
    return to_seconds(SystemClock().now() - start) / to_seconds(ticks * Load::tick);
}

/// The growth in resident memory for each match of a new shard. The shard is kept, so that the next
/// does not find its memory free.
double bytes_for_each(std::deque<FedShard>& kept, const Tape& tape, bool is_recorded) {
    FedShard& shard = kept.emplace_back(tape, 200, FedOptions{.is_recorded = is_recorded});
    const double before = resident_bytes();
    shard.run(FedShard::warm_up);
    return (resident_bytes() - before) / shard.matches();
}

/// True if the targets are met.
bool measure_memory(const Tape& tape, Figures& figures) {
    const Tape with_defaults = record_arena(FedShard::warm_up, true);
    std::deque<FedShard> shards;
    const double unrecorded = bytes_for_each(shards, tape, false);
    const double recorded = bytes_for_each(shards, with_defaults, true);
    figures.add("bytes_per_match", static_cast<std::uint64_t>(unrecorded));
    figures.add("bytes_per_recorded_match", static_cast<std::uint64_t>(recorded));
    Match match({.hosted = tape.hosted, .is_recorded = true});
    figures.add("recording_buffer_bytes", match.recorder().room());
    return std::max(unrecorded, recorded) <= most_bytes_per_match;
}

/// True if the targets are met.
bool measure_growth(const Tape& tape, Figures& figures) {
    FedShard few(tape, 50);
    few.run(FedShard::warm_up);
    FedShard many(tape, 500);
    many.run(FedShard::warm_up);

    const PlayCounters& play = many.metrics().play;
    const auto bytes_before = static_cast<double>(play.bytes_sent.value());
    const std::uint64_t snapshots_before = play.snapshots.value();
    const std::uint64_t withheld_before = play.entities_withheld.value();
    std::vector<double> of_few;
    std::vector<double> of_many;
    std::vector<double> growths;
    std::vector<double> over_cipher;
    for (int round = 0; round < rounds; ++round) {
        of_few.push_back(core_share(few));
        of_many.push_back(core_share(many));
        over_cipher.push_back(of_many.back() / cipher_share());
        growths.push_back(of_many.back() / of_few.back());
        fmt::print(stderr, "a match takes {:.3f}% of a core among 50, and {:.3f}% among 500\n",
                   100 * of_few.back(), 100 * of_many.back());
    }
    few.verify();
    many.verify();
    const double snapshot_bytes = (static_cast<double>(play.bytes_sent.value()) - bytes_before) /
                                  static_cast<double>(play.snapshots.value() - snapshots_before);
    const std::uint64_t withheld = play.entities_withheld.value() - withheld_before;

    figures.add("among_50_cpu_share", median(of_few));
    figures.add("among_500_cpu_share", median(of_many));
    figures.add("cost_growth", median(growths));
    figures.add("cost_growth_target", most_cost_growth);
    figures.add("tick_over_cipher", median(over_cipher));
    figures.add("tick_over_cipher_target", most_over_cipher);
    figures.add("snapshot_bytes_mean", snapshot_bytes);
    figures.add("entities_withheld", withheld);
    return median(growths) <= most_cost_growth && median(over_cipher) <= most_over_cipher &&
           snapshot_bytes <= most_snapshot_bytes && withheld == 0;
}

double measure_speedup(const Tape& tape, const Load& load, Figures& figures) {
    FedShard first(tape, 250);
    FedShard second(tape, 250);
    const auto on_both = [&](auto work) {
        const std::jthread other([&] {
            pin_this_thread(load.client_cpu);
            work(second, 1);
        });
        work(first, 0);
    };
    on_both([](FedShard& shard, int) { shard.run(FedShard::warm_up); });

    std::vector<double> speedups;
    for (int round = 0; round < rounds; ++round) {
        // Each on its own core, since two cores need not be equally fast.
        std::array<double, 2> alone{};
        for (const int turn : {0, 1}) {
            on_both([&](FedShard& shard, int index) {
                if (index == turn) {
                    alone[index] = core_share(shard);
                }
            });
        }
        std::array<double, 2> together{};
        on_both([&](FedShard& shard, int index) { together[index] = core_share(shard); });
        speedups.push_back(alone[0] / together[0] + alone[1] / together[1]);
        fmt::print(stderr, "two shards do {:.2f} times the work of one\n", speedups.back());
    }
    first.verify();
    second.verify();
    figures.add("two_shard_speedup", median(speedups));
    figures.add("two_shard_speedup_target", least_speedup);
    return median(speedups);
}

int run(bool json) {
    const Load load = load_on_two_cores(0);
    pin_this_thread(load.server_cpu);
    const Tape tape = record_arena(FedShard::warm_up + 2 * rounds * (settling + window));
    Figures figures;
    figures.heading("Medians of interleaved pairs; shares are of one core, for each match");
    const bool is_small = measure_memory(tape, figures);
    const bool scales = measure_growth(tape, figures);
    const double speedup = measure_speedup(tape, load, figures);
    figures.print(json);
    return is_small && scales && speedup >= least_speedup ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run);
}
