// A host's answers for those who look on: its shards at work, and a match's level and entities.
#include <fmt/format.h>

#include <tactus/control/api/answers.hpp>
#include <tactus/control/host/routes/host_api.hpp>
#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// So that an answer stays quick enough to ask for several times a second.
constexpr int most_entities_of_a_kind = 2048;

Json json_of(Vec3 point) {
    return {point.x.to_double(), point.y.to_double(), point.z.to_double()};
}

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

Json describe_level(const Level& level) {
    Json json{{"solids", Json::array()}, {"surfaces", Json::array()}, {"markers", Json::array()}};
    for (const Box& solid : level.solids()) {
        json["solids"].push_back({{"from", json_of(solid.min)}, {"to", json_of(solid.max)}});
    }
    for (const Surface& surface : level.surfaces()) {
        json["surfaces"].push_back({{"from", json_of(surface.from)}, {"to", json_of(surface.to)}});
    }
    for (const Marker& marker : level.markers()) {
        json["markers"].push_back(
            {{"type", marker.type}, {"name", marker.name}, {"position", json_of(marker.position)}});
    }
    return json;
}

/// As text, since a JSON value for each field of thousands of entities would take too long.
std::string describe_kind(const World& world, const Pool& pool) {
    const JsonShape shape(pool.kind->layout());
    std::vector<std::string> entities;
    int count = 0;
    for (int block = pool.first_block; block < pool.end_block; ++block) {
        for (const int index : SetBits{world.alive()[block]}) {
            if (++count > most_entities_of_a_kind) {
                continue;
            }
            const EntityId id = world.id_of(block * block_slots + index);
            const EntityHeader& header = world.header_of(id.slot);
            const std::optional<Vec3> position = world.position_of(id);
            entities.push_back(fmt::format(
                R"({{"id":"{}:{}","owner":{},"team":{},"position":{},"fields":{}}})", id.slot,
                id.generation, header.owner ? std::to_string(header.owner.index) : "null",
                header.team, position ? json_of(*position).dump() : "null",
                shape.to_json(world.stored(id.slot))));
        }
    }
    return fmt::format(R"({{"name":{},"count":{},"entities":[{}]}})",
                       string_literal(pool.kind->layout().name), count, fmt::join(entities, ","));
}

}  // namespace

HttpResponse HostApi::list_shards(const Call& call) {
    if (!is_called(parts_.status.identity(), call.subject)) {
        return problem(404, "this is not the host \"" + excerpt(call.subject) + "\"");
    }
    Json shards = Json::array();
    for (int index = 0; index < parts_.host.shards(); ++index) {
        shards.push_back(describe_shard(index, parts_.host.metrics(index)));
    }
    return reply(
        200, {{"clock_s", to_seconds(SystemClock().now().time_since_epoch())}, {"shards", shards}});
}

HttpResponse HostApi::show_match(const Call& call) {
    const std::optional<MatchSummary> match = parts_.matches.find(call.match());
    if (!match || match->status >= Match::Status::ended) {
        return answer_for_absent(call);
    }
    if (call.operation == Operation::get_level) {
        return reply(200, describe_level(match->map->level()));
    }

    World world(*match->map);
    bool is_copied = false;
    parts_.matches.visit(match->id, [&](const Match& running, Instant) {
        is_copied = &running.map() == match->map.get();
        if (is_copied) {
            world.mirror(running.world());
        }
    });
    if (!is_copied) {
        return answer_for_absent(call);
    }
    std::vector<std::string> kinds;
    for (const Pool& pool : world.map().pools()) {
        kinds.push_back(describe_kind(world, pool));
    }
    return {
        200, "application/json",
        fmt::format(R"({{"step":{},"kinds":[{}]}})", world.step().number, fmt::join(kinds, ","))};
}

}  // namespace tactus::detail
