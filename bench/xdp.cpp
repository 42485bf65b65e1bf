// scripts/bench xdp: the server's CPU for each match over AF_XDP, against io_uring on the same veth
// pair in the same run. Each end of the pair is in a network namespace of this program's own.
#include <fmt/format.h>

#include "net/io/dpdk/namespaces.hpp"
#include "served_load.hpp"

namespace tactus::detail::bench {
namespace {

constexpr std::size_t most_pairs = 7;
constexpr std::size_t fewest_pairs = 3;

/// No pair begins after this.
constexpr Duration time_for_pairs = 120s;

struct Pair {
    Measurement uring;
    Measurement xdp;
};

double server_share(const Measurement& run) {
    return run.core_share_per_match;
}

/// On veth a sender does the receiving kernel's work, so each back end moves some of its cost to
/// the clients' core. The sum leaves none of it out.
double both_ends_share(const Measurement& run) {
    return run.core_share_per_match + run.clients_core_share_per_match;
}

void set_up(const NetworkNamespace& place, const std::string& commands) {
    if (const std::string failure = place.failure_of(commands); !failure.empty()) {
        throw std::runtime_error(failure);
    }
}

Measurement measure_on(Load load, std::string_view backend) {
    load.config = fmt::format("backend = '{}'\n", backend);
    const Measurement run = measure_server(load);
    fmt::print(stderr, "{:<5} server {:.3f}%  both ends {:.3f}%  {:.1f}% delivered\n", backend,
               100 * server_share(run), 100 * both_ends_share(run), 100 * run.delivered);
    return run;
}

void compare(const std::vector<Pair>& pairs, const std::string& name,
             double (*share)(const Measurement&), Figures& figures) {
    std::vector<double> uring;
    std::vector<double> xdp;
    std::vector<double> ratios;
    for (const Pair& pair : pairs) {
        uring.push_back(share(pair.uring));
        xdp.push_back(share(pair.xdp));
        ratios.push_back(xdp.back() / uring.back());
    }
    figures.add(name + "_uring_cpu_share", median(uring));
    figures.add(name + "_xdp_cpu_share", median(xdp));
    figures.add(name + "_ratio", median(ratios));
    figures.add(name + "_ratio_min", std::ranges::min(ratios));
    figures.add(name + "_ratio_max", std::ranges::max(ratios));
}

int run_xdp(bool json) {
    const NetworkNamespace host;
    const NetworkNamespace world;
    set_up(host, "ip link set lo up; ip link add name inner up type veth peer name outer netns " +
                     world.path() + "; ip address add 198.18.0.1/30 dev inner");
    set_up(world, "ip link set outer up; ip address add 198.18.0.2/30 dev outer");
    const NetworkNamespace::Visit visit(world);

    Load load = load_on_two_cores(24);
    load.server_ip = "198.18.0.1";
    load.server_namespace = host.path();
    std::vector<Pair> pairs;
    int void_pairs = 0;
    const Instant deadline = SystemClock().now() + time_for_pairs;
    while (pairs.size() < most_pairs && SystemClock().now() < deadline) {
        const Pair pair{measure_on(load, "uring"), measure_on(load, "xdp")};
        if (pair.uring.is_void() || pair.xdp.is_void()) {
            ++void_pairs;
        } else {
            pairs.push_back(pair);
        }
    }
    if (pairs.size() < fewest_pairs) {
        throw std::runtime_error(
            "too many runs delivered under 99% of their packets; the machine is busy or too slow");
    }

    Figures figures;
    figures.heading("Medians of interleaved pairs on veth; shares are of one core, for each match");
    figures.add("matches", load.matches);
    figures.add("pairs", pairs.size());
    figures.add("void_pairs", void_pairs);
    compare(pairs, "server", server_share, figures);
    compare(pairs, "both_ends", both_ends_share, figures);
    figures.print(json);
    return 0;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run_xdp);
}
