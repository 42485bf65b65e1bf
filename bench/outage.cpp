// scripts/bench outage: Redis, PostgreSQL and the coordinator are each killed for 20 s in turn,
// while bots play two full matches. The baseline for the history is what the shard counted.
#include <tactus/control/support/text_file.hpp>

#include "cluster_load.hpp"

namespace tactus::detail::bench {
namespace {

constexpr Duration outage = 20s;

/// Long enough for a coordinator to take matches over, if it were going to.
constexpr Duration respite = 6s;

int run(bool json) {
    // Shots are the events that the shard counts too.
    const WorkFolder maps;
    maps.write("arena.toml", read_text_file(TACTUS_MAPS_DIR "/arena.toml", 1 << 20) +
                                 "[history]\nshots = true\n");
    ClusterLoad load(2, 3 * (outage + respite) + 2s, maps.path());
    const auto interrupt = [](auto& service, auto start) {
        service.kill();
        std::this_thread::sleep_for(outage);
        (service.*start)();
        std::this_thread::sleep_for(respite);
    };
    interrupt(load.rig.redis, &TestRedis::start);
    interrupt(load.rig.postgres, &TestPostgres::start);
    interrupt(load.coordinator, &Member::restart);

    Figures figures;
    const bool all_stayed = load.finish("outage", figures);
    std::this_thread::sleep_for(2s);
    int moves = 0;
    std::size_t shots = 0;
    for (const std::string& path : load.paths) {
        moves += load.coordinator.get(path + "/history").at("epoch").get<int>() - 1;
        shots += load.coordinator.get_all(path + "/events?type=shot", "events").size();
    }
    figures.add("matches_moved", moves);
    figures.add("reconnections", load.host.metric("tactus_reconnections_total"));
    figures.add("shots_on_the_shard", load.host.metric("tactus_shots_total"));
    figures.add("shots_in_the_history", shots);
    figures.print(json);
    const bool is_whole = figures.number("shots_on_the_shard") == static_cast<double>(shots);
    const bool is_unnoticed =
        figures.number("reconnections") == 0 && figures.number("outage_snapshot_gap_ms_max") < 250;
    return all_stayed && moves == 0 && is_whole && is_unnoticed ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run);
}
