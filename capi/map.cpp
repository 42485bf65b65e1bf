// The C API's view of the map that a client is on.
#include <tactus/capi/handles.hpp>

namespace tactus::detail::capi {
namespace {

const Level& level_of(const tactus_client* client) {
    static const Level empty({});
    return map_of(client) != nullptr ? map_of(client)->level() : empty;
}

}  // namespace

}  // namespace tactus::detail::capi

using namespace tactus;
using namespace tactus::detail;
using namespace tactus::detail::capi;

int32_t tactus_client_add_map(tactus_client* client, const uint8_t* bytes, int32_t size) {
    if (client_of(client) == nullptr) {
        return 0;
    }
    auto map =
        Map::load(exported_game(), bytes != nullptr && size > 0 ? Bytes(bytes, size) : Bytes{});
    client->map_problem = map ? "" : "cannot add the map: " + map.problem();
    if (map) {
        (*client->maps)[(*map)->hash()] = *map;
    }
    return client->map_problem.empty();
}

const char* tactus_client_map_name(const tactus_client* client) {
    return map_of(client) != nullptr ? map_of(client)->name().c_str() : "";
}

int32_t tactus_client_steps_per_second(const tactus_client* client) {
    return map_of(client) != nullptr ? map_of(client)->rate().per_second : 0;
}

int32_t tactus_client_read_rules(const tactus_client* client, tactus_record* out) {
    if (map_of(client) == nullptr || out == nullptr) {
        return 0;
    }
    out->assign(number_of(RecordType::Role::rules, 0), map_of(client)->rules());
    return 1;
}

int32_t tactus_client_solids(const tactus_client* client, tactus_shape* out, int32_t room) {
    return copy_each(level_of(client).solids(), out, room,
                     [](const Box& box) { return shape_of(box.min, box.max); });
}

int32_t tactus_client_surfaces(const tactus_client* client, tactus_shape* out, int32_t room) {
    return copy_each(level_of(client).surfaces(), out, room,
                     [](const Surface& surface) { return shape_of(surface.from, surface.to); });
}

int32_t tactus_client_triangles(const tactus_client* client, tactus_triangle* out, int32_t room) {
    return copy_each(level_of(client).triangles(), out, room, [](const Triangle& triangle) {
        const auto& [a, b, c] = triangle;
        return tactus_triangle{{to_float(a.x), to_float(a.y), to_float(a.z)},
                               {to_float(b.x), to_float(b.y), to_float(b.z)},
                               {to_float(c.x), to_float(c.y), to_float(c.z)}};
    });
}

int32_t tactus_client_markers(const tactus_client* client, tactus_marker* out, int32_t room) {
    return copy_each(level_of(client).markers(), out, room, [](const Marker& marker) {
        const tactus_shape place = shape_of(marker.position, {});
        return tactus_marker{{place.from[0], place.from[1], place.from[2]},
                             static_cast<float>(marker.yaw.to_degrees().to_double()),
                             marker.type.c_str(),
                             marker.name.c_str()};
    });
}

int32_t tactus_client_level_file(const tactus_client* client, const char* name, uint8_t* out,
                                 int32_t room) {
    return copy_each(level_of(client).file(text_or_empty(name)), out, room, std::identity{});
}

int32_t tactus_client_map_file(const tactus_client* client, uint8_t* out, int32_t room) {
    const Bytes file = map_of(client) != nullptr ? map_of(client)->compiled() : Bytes{};
    return copy_each(file, out, room, std::identity{});
}
