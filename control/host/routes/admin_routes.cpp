#include <tactus/control/api/answers.hpp>
#include <tactus/control/host/routes/admin_routes.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

Json describe_shard(int index, const ShardMetrics& metrics) {
    Json phases = Json::object();
    for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
        phases[std::string(phase_names[phase])] = to_seconds(metrics.phase_time[phase].sum());
    }
    return {{"shard", index},
            {"matches", metrics.matches.value()},
            {"players", metrics.players.value()},
            {"load", static_cast<double>(metrics.load_per_mille.value()) / 1000},
            {"stretch_level", metrics.stretch_level.value()},
            {"packets_received", metrics.packets_received.value()},
            {"packets_sent", metrics.play.packets_sent.value()},
            {"bytes_received", metrics.bytes_received.value()},
            {"bytes_sent", metrics.play.bytes_sent.value()},
            {"ticks", metrics.tick_time.count()},
            {"phase_seconds", phases}};
}

}  // namespace

HttpResponse AdminRoutes::list_maps() const {
    return describe_maps(std::array{status.describe()});
}

HttpResponse AdminRoutes::list_games() const {
    return describe_games(std::array{status.describe()});
}

HttpResponse AdminRoutes::list_hosts() const {
    return describe_hosts(std::array{status.describe()});
}

HttpResponse AdminRoutes::readiness() const {
    if (status.is_stopping() || status.is_draining()) {
        return problem(
            503, status.is_stopping() ? "the server is shutting down" : "the host is draining");
    }
    for (int shard = 0; shard < shard_pool.shards(); ++shard) {
        shard_pool.call(shard, [](Shard&) {});
    }
    return {200, "text/plain", "ready\n"};
}

HttpResponse AdminRoutes::reload() const {
    try {
        const int retuned = reload_files();
        return reply(200, {{"maps", maps.current()->size()}, {"matches_retuned", retuned}});
    } catch (const InputError& error) {
        return problem(422, error.what());
    }
}

HttpResponse AdminRoutes::cordon_or_drain(const Call& call) const {
    const bool drains = call.operation == Operation::drain;
    const Body body =
        Body::if_any(call.request, drains ? Body::Names{"host"} : Body::Names{"host", "cordoned"});
    if (body.has("host") && !is_called(status.identity(), body.text("host"))) {
        return problem(404, "this is not the host \"" + excerpt(body.text("host")) +
                                "\"; ask that one, or a coordinator");
    }
    if (drains) {
        status.drain();
    } else {
        status.cordon(body.flag("cordoned", true));
    }
    return reply(drains ? 202 : 200, describe_host(status.describe()));
}

HttpResponse AdminRoutes::list_shards(const Call& call) const {
    if (!is_called(status.identity(), call.subject)) {
        return problem(404, "this is not the host \"" + excerpt(call.subject) + "\"");
    }
    Json shards = Json::array();
    for (int index = 0; index < shard_pool.shards(); ++index) {
        shards.push_back(describe_shard(index, shard_pool.metrics(index)));
    }
    return reply(
        200, {{"clock_s", to_seconds(SystemClock().now().time_since_epoch())}, {"shards", shards}});
}

}  // namespace tactus::detail
