// scripts/bench micro: each phase of one match's tick. With 500 matches in turn the caches are
// cold. The baselines are the same phases with one match, and the tick's cipher work alone.
#include <map>

#include <benchmark/benchmark.h>

#include "fed_shard.hpp"
#include "measurement.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int ticks_each = 20;
constexpr std::array phases{Phase::receive, Phase::open, Phase::simulate, Phase::capture,
                            Phase::send};

FedShard& shard_with(int matches) {
    static const Tape tape =
        record_arena(FedShard::warm_up + (std::ssize(phases) + 1) * ticks_each * Load::tick);
    static std::map<int, FedShard> shards;
    const auto [entry, is_new] = shards.try_emplace(matches, tape, matches);
    if (is_new) {
        entry->second.run(FedShard::warm_up);
    }
    return entry->second;
}

/// Times one phase of a tick, or with no `phase` the whole tick.
void time_ticks(benchmark::State& state, std::optional<Phase> phase) {
    FedShard& shard = shard_with(static_cast<int>(state.range(0)));
    while (state.KeepRunning()) {
        const Duration before = phase ? shard.time_in(*phase) : Duration{};
        const Duration whole = shard.run(Load::tick);
        const Duration taken = phase ? shard.time_in(*phase) - before : whole;
        state.SetIterationTime(to_seconds(taken) / shard.matches());
    }
    shard.verify();
}

void time_cipher(benchmark::State& state) {
    CipherWork work;
    while (state.KeepRunning()) {
        work.run();
    }
}

int run(bool json) {
    // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps what it registers
    for (const int matches : {500, 1}) {
        const auto add = [&](std::string_view name, std::optional<Phase> phase) {
            benchmark::RegisterBenchmark(std::string(name).c_str(), time_ticks, phase)
                ->ArgName("matches")
                ->Arg(matches)
                ->Iterations(ticks_each)
                ->UseManualTime()
                ->Unit(benchmark::kMicrosecond);
        };
        for (const Phase phase : phases) {
            add(phase_names[static_cast<int>(phase)], phase);
        }
        add("tick", {});
    }
    benchmark::RegisterBenchmark("cipher_alone", time_cipher)->Unit(benchmark::kMicrosecond);
    // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

    std::string program = "micro";
    std::string format = json ? "--benchmark_format=json" : "--benchmark_format=console";
    std::array arguments{program.data(), format.data()};
    int count = arguments.size();
    benchmark::Initialize(&count, arguments.data());
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run);
}
