// scripts/bench flood: 100,000 junk and replayed packets a second, at a shard with 8 full matches.
#include <cmath>

#include "served_load.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int flood_per_second = 100'000;
/// A host has not used all of its buffers until its matches have recorded a link of their chains,
/// and the database's cache has been emptied once. Each takes 10 s.
constexpr Duration flood_warm_up = 20s;
constexpr Duration flood_length = 30s;
constexpr double flat_memory_mib = 1;

int run_flood(bool json) {
    const Load load = load_on_two_cores(8);
    ServedLoad served(load, {.matches = load.matches, .thin = true, .makes_junk = true});
    served.trial().resize(load.matches);
    // Reading the metrics grows the heap of whichever HTTP thread answers, so each gets its turn.
    for (Duration time{}; time < flood_warm_up; time += 500ms) {
        served.watch(500ms);
    }
    const ServedLoad::Watched quiet = served.watch(5s);
    served.trial().run().set_junk_rate(flood_per_second);
    const ServedLoad::Watched flooded = served.watch(flood_length);

    const Moment& end = flooded.period.end();
    const double rate = flooded.period.bots().rate(&BotTotals::junk);
    const double growth_mib = flooded.period.memory_mib() - quiet.period.memory_mib();
    const int dropped = end.wanted - end.bots.playing + static_cast<int>(end.bots.reconnects);

    Figures figures;
    figures.heading("Thirty seconds of flood, after five without");
    figures.add("players", end.bots.playing);
    figures.add("junk_per_second", rate);
    figures.add("players_dropped", dropped);
    figures.add("memory_growth_bytes", std::llround(growth_mib * (1 << 20)));
    figures.add("inputs_missed_share", flooded.period.missed_input_share());
    figures.add("quiet_cpu_share", quiet.cpu_share);
    figures.add("flooded_cpu_share", flooded.cpu_share);
    figures.print(json);
    return dropped == 0 && growth_mib < flat_memory_mib && rate >= 0.99 * flood_per_second ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run_flood);
}
