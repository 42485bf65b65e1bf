#include <fmt/format.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <tactus/control/host/routes/world_json.hpp>
#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// So that an answer stays quick enough to ask for several times a second.
constexpr std::size_t most_entities_of_a_kind = 2048;

Json json_of(Vec3 point) {
    return {point.x.to_double(), point.y.to_double(), point.z.to_double()};
}

using JsonWriter = rapidjson::Writer<rapidjson::StringBuffer>;

void write_text(std::string_view text, JsonWriter& out) {
    out.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

void write_entity(const World& world, int slot, const JsonShape& shape, JsonWriter& out) {
    const EntityId id = world.id_of(slot);
    const EntityHeader& header = world.header_of(slot);
    out.StartObject();
    out.Key("id");
    write_text(fmt::format("{}:{}", id.slot, id.generation), out);
    out.Key("owner");
    header.owner ? out.Uint(header.owner.index) : out.Null();
    out.Key("team");
    out.Uint(header.team);
    out.Key("position");
    if (const std::optional<Vec3> position = world.position_of(id)) {
        out.StartArray();
        for (int axis = 0; axis < 3; ++axis) {
            out.Double((*position)[axis].to_double());
        }
        out.EndArray();
    } else {
        out.Null();
    }
    out.Key("fields");
    const std::string fields = shape.to_json(world.stored(slot));
    out.RawValue(fields.data(), fields.size(), rapidjson::kObjectType);
    out.EndObject();
}

void write_kind(const World& world, const Pool& pool, JsonWriter& out) {
    std::vector<int> slots;
    for (int block = pool.first_block; block < pool.end_block; ++block) {
        for (const int index : SetBits{world.alive()[block]}) {
            slots.push_back(block * block_slots + index);
        }
    }
    const JsonShape shape(pool.kind->layout());
    out.StartObject();
    out.Key("name");
    write_text(valid_utf8(pool.kind->layout().name), out);
    out.Key("count");
    out.Uint64(slots.size());
    out.Key("entities");
    out.StartArray();
    for (const int slot : std::span(slots).first(std::min(slots.size(), most_entities_of_a_kind))) {
        write_entity(world, slot, shape, out);
    }
    out.EndArray();
    out.EndObject();
}

/// Nine numbers for each, to the centimetre. A page could not draw millions.
Json largest_triangles(const Level& level) {
    constexpr std::size_t most = 30'000;
    std::vector<Triangle> largest(std::min(level.triangles().size(), most));
    const auto size_of = [](const Triangle& triangle) {
        return distance_squared(bounds_of(triangle).min, bounds_of(triangle).max);
    };
    std::ranges::partial_sort_copy(level.triangles(), largest, std::greater{}, size_of, size_of);
    Json numbers = Json::array();
    for (const auto& [a, b, c] : largest) {
        for (const Fixed number : {a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z}) {
            numbers.push_back(std::round(number.to_double() * 100) / 100);
        }
    }
    return numbers;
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
    json["triangle_count"] = level.triangles().size();
    json["triangles"] = largest_triangles(level);
    return json;
}

// Streamed, since a tree with a value for each field of thousands of entities would take too long.
std::string world_json(const World& world) {
    rapidjson::StringBuffer text;
    JsonWriter out(text);
    out.StartObject();
    out.Key("step");
    out.Int64(world.step().number);
    out.Key("kinds");
    out.StartArray();
    for (const Pool& pool : world.map().pools()) {
        write_kind(world, pool, out);
    }
    out.EndArray();
    out.EndObject();
    return {text.GetString(), text.GetSize()};
}

}  // namespace tactus::detail
