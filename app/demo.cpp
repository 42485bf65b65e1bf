// `tactus demo`: a server, bots and the web pages in one process.
#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/demo/backend.hpp>
#include <tactus/control/host/server.hpp>
#include <tactus/control/maps/map_catalog.hpp>

namespace tactus::detail {
namespace {

constexpr Duration demo_for_a_person = 1h;

/// A port that the system chose for UDP may be taken for TCP.
constexpr int demo_port_tries = 4;

double mean_tick_microseconds(const ShardMetrics& metrics) {
    const auto ticks = static_cast<double>(std::max<std::uint64_t>(metrics.tick_time.count(), 1));
    return 1000 * to_milliseconds(metrics.tick_time.sum()) / ticks;
}

/// The server, with its demo backend open for as long as it runs.
class DemoServer {
public:
    DemoServer(const DemoCommand& command, Games games, const Signals& signals)
        : demo_backend_(games, signals) {
        ServerConfig config{.http = Address::ipv4({127, 0, 0, 1}, 0), .maps = command.maps};
        apply({.http = command.http}, config);
        config.host.udp = {config.http.ip};
        config.websocket.is_enabled = config.host.has_tunnels = true;
        config.webtransport.is_enabled = true;
        config.webtransport.listen = config.host.udp;
        // Its pages may be reached by any name, while tickets give an address. They admit players.
        config.webtransport.origins = {"*"};
        config.demo = [this](const HttpRequest& request) { return demo_backend_.answer(request); };
        keys.api = find_api_key({}).value_or(keys.api);

        const auto load_maps = [folder = config.maps, games] {
            return MapCatalog(folder, games).load_all();
        };
        const MapsByName maps = load_maps();
        for (int tries = 1; !server_; ++tries) {
            try {
                server_.emplace(config, maps, keys, load_maps);
            } catch (const std::runtime_error&) {
                if (tries == demo_port_tries) {
                    throw;
                }
            }
        }
        demo_backend_.open(server_->url(), keys.api);
    }

    ~DemoServer() { demo_backend_.close(); }

    const Server* operator->() const { return &*server_; }

    Keys keys = Keys::random();

private:
    DemoBackend demo_backend_;
    std::optional<Server> server_;
};

void print_welcome(const DemoServer& server) {
    if (!server->has_pages()) {
        fmt::print(stderr, "The web pages are not built: scripts/build-web makes them.\n");
    }
    fmt::print(stderr, "Play at {}\n", server->url());
    if (!find_api_key({})) {
        fmt::print(stderr, "The dashboard there asks for this run's key: {}\n", server.keys.api);
    }
}

/// Plays bot matches (one by default) until a signal or for an hour, so that the dashboard has
/// something to show.
int run_until_stopped(const DemoServer& server, const LoadPlan& plan, Games games,
                      const Signals& signals) {
    LoadRun run(server->url(), server.keys.api, plan, games, signals);
    run.add_matches(plan.matches);
    fmt::print(stderr, "It stops in an hour, or at Ctrl-C.\n");
    if (!run.was_interrupted()) {
        signals.wait(demo_for_a_person);
    }
    return 0;
}

}  // namespace

int DemoCommand::run(Games games) const {
    set_log_level(LogLevel::warning);
    const Signals signals;
    const DemoServer server(*this, games, signals);
    print_welcome(server);

    const bool is_timed = json || plan.seconds > 0;
    LoadPlan load = plan;
    load.matches = plan.matches > 0 ? plan.matches : is_timed ? 4 : 1;
    load.seconds = plan.seconds > 0 ? plan.seconds : 10;
    if (!is_timed) {
        return run_until_stopped(server, load, games, signals);
    }

    const ShardMetrics& metrics = server->shard_pool().metrics(0);
    const Instant start = SystemClock().now();
    LoadResult result = run_load(server->url(), server.keys.api, load, games, signals, [&] {
        return fmt::format("  tick {:.0f} us  hits {}", mean_tick_microseconds(metrics),
                           metrics.play.hits.value());
    });

    Figures& figures = result.figures;
    figures.heading("Server");
    figures.add("backend", std::string(name_of(server->shard_pool().started(0).backend)));
    figures.add("tick_us_mean", mean_tick_microseconds(metrics));
    figures.add("tick_overruns", metrics.overruns.value());
    figures.add_ratio("shard_busy_share", metrics.busy_nanoseconds.value(),
                      (SystemClock().now() - start).count());
    figures.add_ratio("inputs_missed_share", metrics.play.inputs_missed.value(),
                      metrics.play.inputs_missed.value() + metrics.play.inputs.value());
    figures.add("shots", metrics.play.shots.value());
    figures.add("hits", metrics.play.hits.value());
    figures.print(json);
    return result.succeeded ? 0 : 1;
}

}  // namespace tactus::detail
