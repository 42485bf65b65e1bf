// scripts/bench kernel: the server's CPU for each match, against the kernel floor in the same run.
#include <algorithm>

#include <fmt/format.h>

#include <tactus/app/figures.hpp>

#include "served_load.hpp"

namespace tactus::bench {
namespace {

constexpr std::size_t pairs = 7;
constexpr int most_void_pairs = 14;
constexpr double target_ratio = 1.5;

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

Measurement measure_server(const Load& load) {
    ServedLoad served(load, Load::players);
    const ServedLoad::Reading start = served.read_after(load.warm_up);
    const ServedLoad::Reading end = served.read_after(load.window);
    const double received = figure(served.stop_bots(), "\"snapshots_received\": ");
    const double sent = served.read_after(0s)["snapshots_total"];

    const Duration time = end.time - start.time;
    const auto change = [&](const std::string& name) { return end[name] - start[name]; };
    return {
        to_seconds(end.cpu - start.cpu) / to_seconds(time) / load.matches,
        std::min({change("packets_received_total") / load.inputs_in(time),
                  change("snapshots_total") / load.snapshots_in(time), received / sent}),
        static_cast<std::size_t>(change("bytes_received_total") / change("packets_received_total")),
        static_cast<std::size_t>(change("bytes_sent_total") / change("packets_sent_total"))};
}

int run(bool json) {
    const Load load = load_on_two_cores(16);
    std::vector<double> server_shares;
    std::vector<double> floor_shares;
    std::vector<double> ratios;
    int void_pairs = 0;
    Measurement server;
    while (ratios.size() < pairs) {
        server = measure_server(load);
        const Measurement floor = measure_floor(load, server.input_bytes, server.snapshot_bytes);
        const double ratio = server.core_share_per_match / floor.core_share_per_match;
        const bool is_void = server.is_void() || floor.is_void();
        fmt::print(stderr,
                   "server {:.3f}%  floor {:.3f}%  ratio {:.2f}  delivered {:.1f}% and {:.1f}%{}\n",
                   100 * server.core_share_per_match, 100 * floor.core_share_per_match, ratio,
                   100 * server.delivered, 100 * floor.delivered, is_void ? "  void" : "");
        if (!is_void) {
            server_shares.push_back(server.core_share_per_match);
            floor_shares.push_back(floor.core_share_per_match);
            ratios.push_back(ratio);
        } else if (++void_pairs > most_void_pairs) {
            throw std::runtime_error(
                "too many runs delivered under 99% of their packets; the machine is busy or too "
                "slow");
        }
    }

    Figures figures;
    figures.heading("Medians of interleaved pairs; shares are of one core, for each match");
    figures.add("matches", load.matches);
    figures.add("pairs", pairs);
    figures.add("void_pairs", void_pairs);
    figures.add("input_bytes", server.input_bytes);
    figures.add("snapshot_bytes", server.snapshot_bytes);
    figures.add("server_cpu_share", median(server_shares));
    figures.add("floor_cpu_share", median(floor_shares));
    figures.add("floor_ratio", median(ratios));
    figures.add("floor_ratio_min", std::ranges::min(ratios));
    figures.add("floor_ratio_max", std::ranges::max(ratios));
    figures.add("floor_ratio_target", target_ratio);
    figures.print(json);
    return median(ratios) <= target_ratio ? 0 : 1;
}

}  // namespace
}  // namespace tactus::bench

int main(int argc, char** argv) {
    return tactus::bench::run_main(argc, argv, tactus::bench::run);
}
