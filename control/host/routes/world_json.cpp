#include <fmt/format.h>

#include <tactus/control/host/routes/world_json.hpp>
#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// So that an answer stays quick enough to ask for several times a second.
constexpr int most_entities_of_a_kind = 2048;

Json json_of(Vec3 point) {
    return {point.x.to_double(), point.y.to_double(), point.z.to_double()};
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

Json level_json(const Level& level) {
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

std::string world_json(const World& world) {
    std::vector<std::string> kinds;
    for (const Pool& pool : world.map().pools()) {
        kinds.push_back(describe_kind(world, pool));
    }
    return fmt::format(R"({{"step":{},"kinds":[{}]}})", world.step().number, fmt::join(kinds, ","));
}

}  // namespace tactus::detail
