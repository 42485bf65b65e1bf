// scripts/bench kernel: the server's CPU for each match, against the kernel floor and against ENet
// in the same run.
#include <fmt/format.h>

#include "served_load.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int most_rounds = 7;
constexpr int fewest_rounds = 3;

/// No round begins after this.
constexpr Duration time_allowed = 130s;

constexpr double floor_target = 1.25;
constexpr double enet_target = 0.8;
constexpr double lean_floor_target = 1;

/// When the clients' core cannot keep up for long enough to give three whole rounds, those that
/// delivered this much are used.
constexpr double least_delivered = 0.9;

/// They run in this order, so that each pair is side by side in time.
struct Round {
    Measurement lean;
    Measurement floor;
    Measurement server;
    Measurement enet;

    double delivered() const {
        return std::min({lean.delivered, floor.delivered, server.delivered, enet.delivered});
    }

    bool is_whole() const {
        return !lean.is_void() && !floor.is_void() && !server.is_void() && !enet.is_void();
    }

    /// A shortfall never favours the server: its cost is scaled up for one, and a baseline's is
    /// not.
    static double scaled_share(const Measurement& ours) {
        return ours.core_share_per_match / (ours.is_void() ? ours.delivered : 1);
    }

    double server_share() const { return scaled_share(server); }
    double lean_share() const { return scaled_share(lean); }
    double lean_floor_ratio() const { return lean_share() / floor_share(); }

    double floor_share() const { return floor.core_share_per_match; }
    double enet_share() const { return enet.core_share_per_match; }
    double floor_ratio() const { return server_share() / floor_share(); }
    double enet_ratio() const { return server_share() / enet_share(); }
};

void show(const Round& round) {
    const auto side = [](const Measurement& measured) {
        return fmt::format("{:.3f}% ({:.1f}% delivered)", 100 * measured.core_share_per_match,
                           100 * measured.delivered);
    };
    fmt::print(stderr,
               "lean {}  floor {}  server {}  ENet {}  ratios {:.2f}, {:.2f} and {:.2f}{}\n",
               side(round.lean), side(round.floor), side(round.server), side(round.enet),
               round.lean_floor_ratio(), round.floor_ratio(), round.enet_ratio(),
               round.is_whole() ? "" : "  short");
}

std::vector<Round> run_rounds(const Load& load) {
    const Instant deadline = SystemClock().now() + time_allowed;
    PacketSizes sizes = measure_server(load).sizes;
    std::vector<Round> rounds;
    while (std::ranges::count_if(rounds, &Round::is_whole) < most_rounds &&
           SystemClock().now() < deadline) {
        Round round{.lean = measure_lean_server(load),
                    .floor = measure_floor(load, sizes),
                    .server = measure_server(load)};
        sizes = round.server.is_void() ? sizes : round.server.sizes;
        round.enet = measure_enet(load, sizes);
        show(rounds.emplace_back(round));
    }
    return rounds;
}

int run(bool json) {
    const Load load = load_on_two_cores(32);
    std::vector<Round> rounds = run_rounds(load);
    const bool has_kept_up = std::ranges::count_if(rounds, &Round::is_whole) >= fewest_rounds;
    const std::size_t void_rounds = std::erase_if(rounds, [&](const Round& round) {
        return has_kept_up ? !round.is_whole() : round.delivered() < least_delivered;
    });
    if (std::ssize(rounds) < fewest_rounds) {
        throw std::runtime_error(
            "too many runs delivered under 90% of their packets; the machine is busy or too slow");
    }
    const PacketSizes sizes = rounds.back().server.sizes;

    const auto each = [&](auto figure) {
        std::vector<double> values(rounds.size());
        std::ranges::transform(rounds, values.begin(), figure);
        return values;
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
    figures.add("delivered_share", std::ranges::min(each(&Round::delivered)));
    figures.add("input_bytes", sizes.input);
    figures.add("snapshot_bytes", sizes.snapshot);
    figures.add("server_cpu_share", median(each(&Round::server_share)));
    figures.add("floor_cpu_share", median(each(&Round::floor_share)));
    figures.add("enet_cpu_share", median(each(&Round::enet_share)));
    add_ratios("floor_ratio", each(&Round::floor_ratio));
    figures.add("floor_ratio_target", floor_target);
    add_ratios("enet_ratio", each(&Round::enet_ratio));
    figures.add("enet_ratio_target", enet_target);
    figures.add("lean_packets_in_per_match_s", rounds.back().lean.packets_in_per_match);
    figures.add("lean_cpu_share", median(each(&Round::lean_share)));
    add_ratios("lean_floor_ratio", each(&Round::lean_floor_ratio));
    figures.add("lean_floor_ratio_target", lean_floor_target);
    figures.print(json);
    const bool is_met = figures.number("floor_ratio") <= floor_target &&
                        figures.number("enet_ratio") <= enet_target &&
                        figures.number("lean_floor_ratio") <= lean_floor_target;
    return is_met ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run);
}
