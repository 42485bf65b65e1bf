// scripts/bench browsers: what 1,000 players cost a host by each kind of browser connection,
// against the same players by UDP. The host has one core for all its threads, and the players
// another.
#include <fmt/format.h>

#include <tactus/app/loadgen/api_client.hpp>
#include <tactus/app/loadgen/bot_thread.hpp>
#include <tactus/control/support/keys.hpp>
#include <tactus/games/arena/arena.hpp>

#include "browser_network.hpp"
#include "control/certificates.hpp"
#include "served_load.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int browser_matches = 20;
constexpr int browsers_in_a_match = 50;
constexpr int browser_count = browser_matches * browsers_in_a_match;

constexpr Duration joining_patience = 30s;
constexpr Duration browser_warm_up = 2s;
constexpr Duration browser_window = 5s;

/// Every kind is measured on a new host of this sort, so each has paid for its idle listeners.
class BrowserHost {
public:
    explicit BrowserHost(int cpu) : process_(cpu, command()) {
        const std::string log = process_.await_log("WebTransport at");
        const std::size_t start = log.find("http://");
        url_ = log.substr(start, log.find(';', start) - start);
    }

    ApiClient api() const { return {url_, find_api_key(folder_.path() / "data").value()}; }
    Duration cpu_time() const { return read_cpu_clock(process_.cpu_clock()); }

    ServerReading metrics() const {
        return ServerReading(HttpClient(url_, "").request("GET", "/metrics").body);
    }

private:
    std::vector<std::string> command() const {
        std::filesystem::create_directory(folder_.path() / "maps");
        std::filesystem::copy(TACTUS_MAPS_DIR "/arena.toml", folder_.path() / "maps");
        std::filesystem::copy(TACTUS_MAPS_DIR "/arena-lean.toml", folder_.path() / "maps");
        TestAuthority(folder_).issue("browser");
        folder_.write(
            "server.toml",
            "udp = '127.0.0.1:0'\nhttp = '127.0.0.1:0'\nshards.count = 1\nmaps = 'maps'\n"
            "gateway.hellos_per_address_per_second = 10000\nwebsocket.enabled = true\n"
            "webtransport = { enabled = true, listen = '127.0.0.1:0' }\n"
            "tls = { browser_certificate = 'browser.pem', browser_key = 'browser.key' }\n");
        return {TACTUS_PROGRAM, "serve",
                "--config",     folder_.path() / "server.toml",
                "--data-dir",   folder_.path() / "data"};
    }

    WorkFolder folder_;
    PinnedProcess process_;
    std::string url_;
};

struct BrowserCost {
    int playing = 0;
    double core_share = 0;
    double memory_bytes = 0;
    double delivered = 0;  ///< The worse of inputs and snapshots, of those that the load calls for.
};

std::vector<std::string> fetch_tickets(const BrowserHost& host, const std::string& map) {
    ApiClient api = host.api();
    std::vector<std::string> tickets;
    for (int match = 0; match < browser_matches; ++match) {
        const std::string id = api.create_match(map);
        for (int seat = 0; seat < browsers_in_a_match; ++seat) {
            tickets.push_back(api.ticket(id, fmt::format("p{}", tickets.size())));
        }
    }
    return tickets;
}

std::unique_ptr<BotNetwork> network_for(std::string_view kind, std::uint16_t webtransport_port) {
    if (kind == "udp") {
        return make_socket_network();
    }
    return std::make_unique<BrowserNetwork>([=](const Address& host) {
        return kind == "webtransport" ? open_webtransport({host.ip, webtransport_port})
                                      : open_websocket(host, kind == "wss");
    });
}

BrowserCost measure_kind(const Load& load, std::string_view kind, const std::string& map) {
    const BrowserHost host(load.server_cpu);
    pin_this_thread(load.client_cpu);
    const std::vector<std::string> tickets = fetch_tickets(host, map);
    const std::uint16_t port = Ticket::from_text(tickets.front()).value().webtransport_port;

    // Browsers have this cipher only.
    BotThread bots(game_type<arena::Arena>(), {.cipher = Cipher::chacha_poly},
                   [&] { return network_for(kind, port); });
    const Instant give_up_at = SystemClock().now() + joining_patience;
    for (int match = 0; match < browser_matches; ++match) {
        bots.post([&tickets, match](BotGroup& group) {
            group.add_squad(match, browsers_in_a_match);
            for (int seat = 0; seat < browsers_in_a_match; ++seat) {
                group.queue_join({match, seat}, tickets[match * browsers_in_a_match + seat]);
            }
        });
        while (bots.totals().playing < (match + 1) * browsers_in_a_match &&
               SystemClock().now() < give_up_at) {
            std::this_thread::sleep_for(10ms);
        }
    }
    std::this_thread::sleep_for(browser_warm_up);

    const ServerReading before = host.metrics();
    const std::uint64_t snapshots_before = bots.totals().snapshots;
    const Instant began = SystemClock().now();
    const Duration cpu_before = host.cpu_time();
    std::this_thread::sleep_for(browser_window);
    const double cpu = to_seconds(host.cpu_time() - cpu_before);
    const double seconds = to_seconds(SystemClock().now() - began);
    const BotTotals totals = bots.totals();
    const ServerReading after = host.metrics();

    const double inputs = (after.sum("tactus_inputs_total") - before.sum("tactus_inputs_total")) /
                          Load::inputs_per_second;
    const double snapshots =
        static_cast<double>(totals.snapshots - snapshots_before) * to_seconds(Load::tick);
    return {totals.playing, cpu / seconds, after.sum("process_resident_memory_bytes"),
            std::min(inputs, snapshots) / (seconds * browser_count)};
}

/// False if a kind did not carry the whole load. It then stops, unless no lighter load is left.
bool measure_all_kinds(const Load& load, bool is_lean, Figures& figures) {
    figures.heading("The load");
    const std::string map = is_lean ? "arena-lean" : "arena";
    figures.add("map", map);
    std::optional<BrowserCost> baseline;
    bool is_carried = true;
    for (const std::string kind : {"udp", "ws", "wss", "webtransport"}) {
        const BrowserCost cost = measure_kind(load, kind, map);
        figures.heading(fmt::format("{} players by {}", browser_count, kind));
        figures.add(kind + "_playing", cost.playing);
        figures.add(kind + "_delivered_share", cost.delivered);
        figures.add(kind + "_core_share", cost.core_share);
        if (baseline) {
            figures.add_ratio(kind + "_over_udp", cost.core_share, baseline->core_share);
            figures.add(kind + "_more_bytes_each",
                        std::llround((cost.memory_bytes - baseline->memory_bytes) / browser_count));
        } else {
            baseline = cost;
        }
        if (cost.playing < browser_count || cost.delivered < 0.95) {
            fmt::print(stderr, "Two cores did not carry {} by {}.\n", map, kind);
            is_carried = false;
        }
        if (!is_carried && !is_lean) {
            break;
        }
    }
    return is_carried;
}

int run_browsers(bool json) {
    const Load load = load_on_two_cores(browser_matches);
    clearenv();  // This user's own set-up might join the host to a real cluster.
    Figures figures;
    bool is_carried = measure_all_kinds(load, false, figures);
    if (!is_carried) {
        figures = {};
        is_carried = measure_all_kinds(load, true, figures);
    }
    figures.print(json);
    return is_carried ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run_browsers);
}
