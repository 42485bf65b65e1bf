// scripts/bench kernel: the server's CPU for each match, against the kernel floor and against ENet
// in the same run.
#include <fmt/format.h>

#include "served_load.hpp"

namespace tactus::bench {
namespace {

constexpr std::size_t most_rounds = 7;
constexpr std::size_t fewest_rounds = 3;

/// No round begins after this.
constexpr Duration time_allowed = 85s;

constexpr double floor_target = 1.25;

/// The server runs between its two baselines, so that each pair is side by side in time.
struct Round {
    Measurement floor;
    Measurement server;
    Measurement enet;

    bool is_void() const { return floor.is_void() || server.is_void() || enet.is_void(); }
    double floor_ratio() const { return server.core_share_per_match / floor.core_share_per_match; }
    double enet_ratio() const { return server.core_share_per_match / enet.core_share_per_match; }
};

void show(const Round& round) {
    const auto side = [](const Measurement& measured) {
        return fmt::format("{:.3f}% ({:.1f}% delivered)", 100 * measured.core_share_per_match,
                           100 * measured.delivered);
    };
    fmt::print(stderr, "floor {}  server {}  ENet {}  ratios {:.2f} and {:.2f}{}\n",
               side(round.floor), side(round.server), side(round.enet), round.floor_ratio(),
               round.enet_ratio(), round.is_void() ? "  void" : "");
}

int run(bool json) {
    const Instant deadline = SystemClock().now() + time_allowed;
    const Load load = load_on_two_cores(32);
    PacketSizes sizes = measure_server(load).sizes;
    std::vector<Round> rounds;
    int void_rounds = 0;
    while (rounds.size() < most_rounds && SystemClock().now() < deadline) {
        Round round{.floor = measure_floor(load, sizes), .server = measure_server(load)};
        round.enet = measure_enet(load, round.server.sizes);
        show(round);
        if (round.is_void()) {
            ++void_rounds;
        } else {
            sizes = round.server.sizes;
            rounds.push_back(round);
        }
    }
    if (rounds.size() < fewest_rounds) {
        throw std::runtime_error(
            "too many runs delivered under 99% of their packets; the machine is busy or too slow");
    }

    const auto each = [&](auto figure) {
        std::vector<double> values(rounds.size());
        std::ranges::transform(rounds, values.begin(), figure);
        return values;
    };
    const auto share = [&](Measurement Round::* side) {
        return median(each([&](const Round& round) { return (round.*side).core_share_per_match; }));
    };
    Figures figures;
    const auto add_ratios = [&](const std::string& name, const std::vector<double>& ratios) {
        figures.add(name, median(ratios));
        figures.add(name + "_min", std::ranges::min(ratios));
        figures.add(name + "_max", std::ranges::max(ratios));
    };
    figures.heading("Medians of interleaved pairs; shares are of one core, for each match");
    figures.add("matches", load.matches);
    figures.add("pairs", rounds.size());
    figures.add("void_pairs", void_rounds);
    figures.add("input_bytes", sizes.input);
    figures.add("snapshot_bytes", sizes.snapshot);
    figures.add("server_cpu_share", share(&Round::server));
    figures.add("floor_cpu_share", share(&Round::floor));
    figures.add("enet_cpu_share", share(&Round::enet));
    add_ratios("floor_ratio", each(&Round::floor_ratio));
    figures.add("floor_ratio_target", floor_target);
    add_ratios("enet_ratio", each(&Round::enet_ratio));
    figures.print(json);
    return figures.number("floor_ratio") <= floor_target && figures.number("enet_ratio") < 1 ? 0 : 1;
}

}  // namespace
}  // namespace tactus::bench

int main(int argc, char** argv) {
    return tactus::bench::run_main(argc, argv, tactus::bench::run);
}
