// `tactus demo`: a server and the load generator in one process, talking over loopback.
#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/control/map_catalog.hpp>
#include <tactus/control/server.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus {
namespace {

double mean_tick_microseconds(const ShardMetrics& metrics) {
    const auto ticks = static_cast<double>(std::max<std::uint64_t>(metrics.tick_time.count(), 1));
    return 1000 * to_milliseconds(metrics.tick_time.sum()) / ticks;
}

}  // namespace

int DemoCommand::run(Games games) const {
    set_log_level(LogLevel::warning);
    ServerConfig config;
    config.host.udp = config.http = Address::ipv4({127, 0, 0, 1}, 0);
    const Keys keys = Keys::random();

    const Signals signals;
    const Server server(config, MapCatalog(maps, games).load_all(), keys);
    const ShardMetrics& metrics = server.host().metrics(0);
    const std::string_view backend = name_of(server.host().started(0).backend);
    fmt::print(stderr, "One shard on {}, at {}. Metrics: {}/metrics\n", backend,
               to_string(server.host().address()), server.url());

    const Instant start = SystemClock().now();
    LoadResult result = run_load(server.url(), keys.api, plan, games, signals, [&] {
        return fmt::format("  tick {:.0f} us  hits {}", mean_tick_microseconds(metrics),
                           metrics.play.hits.value());
    });

    Figures& figures = result.figures;
    figures.heading("Server");
    figures.add("backend", std::string(backend));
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

}  // namespace tactus
