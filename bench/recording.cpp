// scripts/bench recording: a recording's size, how fast it verifies, and what it costs a host.
#include <fmt/format.h>

#include <tactus/app/figures.hpp>
#include <tactus/app/simulator/simulator.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/games/arena/arena.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/replay/replayer.hpp>

#include "served_load.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int recorded_seconds = 600;
constexpr int pairs = 6;

std::string record_arena(Games games) {
    const ConfigTable scenario = ConfigTable::parse(
        fmt::format("map = 'arena'\nplayers = 64\nseconds = {}\n[link]\nrtt_ms = [20, 200]\n"
                    "jitter_ms = 10\nloss = 0.01",
                    recorded_seconds),
        "recording.toml");
    std::string bytes;
    simulate(read_scenario(scenario, MapCatalog(TACTUS_MAPS_DIR, games)),
             {.on_recorded = [&](std::string_view more) { bytes += more; }});
    return bytes;
}

/// All that `replay verify` does: signatures, the chain, and the match run again.
double seconds_to_verify(const std::string& bytes, const GameType& game) {
    const Instant start = SystemClock().now();
    const Recording recording("recording", bytes);
    recording.links();
    Replayer replayer(recording, game);
    while (replayer.advance()) {
    }
    if (replayer.mismatch()) {
        throw std::runtime_error(replayer.mismatch()->text());
    }
    return to_seconds(SystemClock().now() - start);
}

/// The CPU time of a server that records, over that of one that does not. The two processes run at
/// once on one core, so that whatever else the machine does falls on both. A window holds two
/// checkpoints of each match.
double cpu_ratio(bool records_first) {
    static const Load usual = load_on_two_cores(16);
    std::array<std::optional<ServedLoad>, 2> servers;
    for (const bool records : {records_first, !records_first}) {
        Load load = usual;
        load.config = fmt::format("[recordings]\nenabled = {}\n", records);
        servers.at(records)
            .emplace(load, LoadPlan{.matches = load.matches, .thin = true})
            .trial()
            .resize(load.matches);
    }
    auto& [plain, recorded] = servers;
    plain->watch(usual.warm_up);
    const std::array before{plain->cpu_time(), recorded->cpu_time()};
    plain->watch(2 * link_seconds * 1s);
    return to_seconds(recorded->cpu_time() - before[1]) / to_seconds(plain->cpu_time() - before[0]);
}

void measure_cpu(Figures& figures) {
    std::vector<double> ratios;
    for (int pair = 0; pair < pairs; ++pair) {
        ratios.push_back(cpu_ratio(pair % 2 == 0));
        fmt::print(stderr, "Pair {} of {}: {:.3f}\n", pair + 1, pairs, ratios.back());
    }
    figures.add("cpu_ratio", median(ratios));
    figures.add("cpu_ratio_least", std::ranges::min(ratios));
    figures.add("cpu_ratio_most", std::ranges::max(ratios));
}

int run_recording(bool json) {
    const std::array games{&game_type<arena::Arena>()};
    fmt::print(stderr, "Playing a full arena match for {} s\n", recorded_seconds);
    const std::string bytes = record_arena(games);
    std::vector<double> times(3);
    std::ranges::generate(times, [&] { return seconds_to_verify(bytes, *games[0]); });

    Figures figures;
    figures.add("bytes", bytes.size());
    figures.add("times_real_time", recorded_seconds / median(times));
    measure_cpu(figures);
    figures.print(json);
    return 0;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run_recording);
}
