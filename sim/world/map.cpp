#include <tactus/core/limits.hpp>
#include <tactus/sim/world/map.hpp>
#include <tactus/sim/world/map_variant.hpp>

namespace tactus::detail {
namespace {

/// Only a map with a mesh has the second, so that any other loads in a client of release 0.1.
constexpr int format_version = 1;
constexpr int format_version_with_mesh = 2;

constexpr int server_part_version = 1;
constexpr int server_part_version_with_navmesh = 2;

void write_vector(ByteWriter& out, Vec3 vector) {
    for (int axis = 0; axis < 3; ++axis) {
        out.u32(static_cast<std::uint64_t>(vector[axis].raw()));
    }
}

Vec3 read_vector(ByteReader& in) {
    Vec3 vector;
    for (int axis = 0; axis < 3; ++axis) {
        vector[axis] = Fixed::from_raw(in.u32());
        if (vector[axis] < -max_level_extent || vector[axis] > max_level_extent) {
            in.fail();
        }
    }
    return vector;
}

void write_files(ByteWriter& out, const LevelSource& level, bool server_only) {
    out.varint(static_cast<std::uint32_t>(
        std::ranges::count(level.files, server_only, &LevelFile::is_server_only)));
    for (const LevelFile& file : level.files) {
        if (file.is_server_only == server_only) {
            out.sized_bytes(bytes_of(file.name));
            out.sized_bytes(file.bytes);
        }
    }
}

void read_files(ByteReader& in, LevelSource& level, bool server_only) {
    for (std::uint32_t left = in.varint(); left > 0 && in.ok(); --left) {
        const std::string name(text_of(in.sized_bytes()));
        const Bytes bytes = in.sized_bytes();
        level.files.push_back({name, {bytes.begin(), bytes.end()}, server_only});
    }
}

void write_source(ByteWriter& out, const GameType& game, const MapSource& source) {
    const auto write_list = [&](const auto& items, auto write_item) {
        out.varint(static_cast<std::uint32_t>(items.size()));
        std::ranges::for_each(items, write_item);
    };
    const bool has_mesh = !source.level.triangles.empty();
    const bool has_navmesh = !source.level.nav_polygons.empty();
    out.u8(has_mesh ? format_version_with_mesh : format_version);
    out.u64(game.build_id);
    out.sized_bytes(bytes_of(source.name));
    out.u8(source.rate.per_second);
    out.u16(source.seats);
    out.u32(source.hot_radius.raw());
    for (const int capacity : source.capacities) {
        out.u16(capacity);
    }
    game.rules.encode(source.rules.data(), out);
    write_list(source.level.solids, [&](const Box& solid) {
        write_vector(out, solid.min);
        write_vector(out, solid.max);
    });
    write_list(source.level.markers, [&](const Marker& marker) {
        out.sized_bytes(bytes_of(marker.type));
        write_vector(out, marker.position);
        out.u16(marker.yaw.raw);
        out.sized_bytes(bytes_of(marker.name));
    });
    write_files(out, source.level, false);
    write_list(source.level.surfaces, [&](const Surface& surface) {
        write_vector(out, surface.from);
        write_vector(out, surface.to);
    });
    if (has_mesh) {
        write_triangles(source.level.triangles, out);
    }
    // A map that has none of these is written as release 0.1 wrote it.
    if (source.commands_per_step > 1 || has_navmesh ||
        std::ranges::any_of(source.level.files, &LevelFile::is_server_only)) {
        out.u8(has_navmesh ? server_part_version_with_navmesh : server_part_version);
        out.u8(source.commands_per_step);
        write_files(out, source.level, true);
    }
    if (has_navmesh) {
        write_nav_polygons(source.level.nav_polygons, out);
    }
}

void read_level(ByteReader& in, LevelSource& level) {
    const auto read_list = [&](auto read_item) {
        for (std::uint32_t left = in.varint(); left > 0 && in.ok(); --left) {
            read_item();
        }
    };
    read_list([&] {
        const Box solid{read_vector(in), read_vector(in)};
        if (!solid.overlaps(solid)) {
            in.fail();
        }
        level.solids.push_back(solid);
    });
    read_list([&] {
        level.markers.push_back({std::string(text_of(in.sized_bytes())), read_vector(in),
                                 Angle::from_raw(in.u16()),
                                 std::string(text_of(in.sized_bytes()))});
    });
    read_files(in, level, false);
    read_list([&] {
        const Surface surface{read_vector(in), read_vector(in)};
        if (!surface.has_area()) {
            in.fail();
        }
        level.surfaces.push_back(surface);
    });
}

std::int64_t capacity_of(const Kind& kind, int seats, int configured) {
    const std::int64_t per_seat = kind.declaration().per_seat;
    return per_seat > 0 ? per_seat * seats : configured;
}

}  // namespace

MapSource::MapSource(const GameType& game) : rules(game.rules.layout().defaults) {
    for (const Kind& kind : game.kinds) {
        capacities.push_back(kind.declaration().capacity);
    }
}

Result<std::shared_ptr<const Map>> Map::compile(const GameType& game, const MapSource& source) {
    const auto is_within = [](int value, int min, int max) { return value >= min && value <= max; };
    if (!is_within(source.seats, 1, max_seats) ||
        !is_within(source.rate.per_second, min_steps_per_second, max_steps_per_second) ||
        !std::ranges::all_of(source.capacities,
                             [&](int count) { return is_within(count, 0, max_slots); })) {
        return Problem{"the seats, the step rate or a capacity is outside the engine's limits"};
    }
    std::size_t file_bytes = 0;
    for (const LevelFile& file : source.level.files) {
        file_bytes += file.bytes.size();
    }
    const std::size_t usual_rest =
        (1 << 16) + 24 * source.level.triangles.size() + 128 * source.level.nav_polygons.size();
    for (std::size_t rest = usual_rest, size = 0;
         size < max_transfer_bytes && file_bytes < max_transfer_bytes; rest *= 4) {
        size = std::min(file_bytes + rest, max_transfer_bytes);
        std::vector<std::uint8_t> buffer(size);
        ByteWriter out(buffer);
        write_source(out, game, source);
        if (out.ok()) {
            return load(game, out.written());
        }
    }
    return Problem{
        "the compiled map, with all its files, is over 256 MiB; have the game load the largest by "
        "itself"};
}

Result<std::shared_ptr<const Map>> Map::load(const GameType& game, Bytes compiled) {
    ByteReader in(compiled);
    const int version = in.u8();
    if ((version != format_version && version != format_version_with_mesh) ||
        in.u64() != game.build_id) {
        return Problem{"the map was compiled by another version of Tactus or of the game"};
    }
    MapSource source(game);
    source.name = text_of(in.sized_bytes());
    source.rate.per_second = in.u8();
    source.seats = in.u16();
    source.hot_radius = Fixed::from_raw(in.u32());
    std::int64_t slots = 0;
    for (std::size_t kind = 0; kind < game.kinds.size(); ++kind) {
        source.capacities[kind] = in.u16();
        const std::int64_t count =
            capacity_of(game.kinds[kind], source.seats, source.capacities[kind]);
        slots += (count + block_slots - 1) / block_slots * block_slots;
    }
    game.rules.decode(in, source.rules.data());
    read_level(in, source.level);
    if (version == format_version_with_mesh) {
        source.level.triangles = read_triangles(in, max_level_extent);
    }
    const std::size_t client_bytes = compiled.size() - in.rest().size();
    if (!in.at_end()) {
        const int part_version = in.u8();
        source.commands_per_step = in.u8();
        read_files(in, source.level, true);
        if (part_version == server_part_version_with_navmesh) {
            source.level.nav_polygons = read_nav_polygons(in, max_level_extent);
        } else if (part_version != server_part_version) {
            in.fail();
        }
    }
    if (!in.finished() || source.commands_per_step < 1 ||
        source.commands_per_step > max_commands_per_step || source.seats < 1 ||
        source.seats > max_seats || source.rate.per_second < min_steps_per_second ||
        source.rate.per_second > max_steps_per_second) {
        return Problem{"the compiled map is damaged"};
    }
    if (slots > max_slots) {
        return Problem{"the world needs room for " + std::to_string(slots) +
                       " entities, and the limit is " + std::to_string(max_slots) +
                       "; lower max_players or [capacity]"};
    }

    const std::shared_ptr<Map> map(new Map(game, std::move(source), compiled, client_bytes));
    auto assets = game.load_assets(map->level_, map->rules());
    if (!assets) {
        return Problem{assets.problem()};
    }
    map->assets_ = *assets;
    return std::shared_ptr<const Map>(map);
}

Map::Map(const GameType& game, MapSource source, Bytes compiled, std::size_t client_bytes)
    : game_(game),
      name_(std::move(source.name)),
      rate_(source.rate),
      seats_(source.seats),
      hot_radius_(source.hot_radius),
      commands_per_step_(source.commands_per_step),
      rules_(std::move(source.rules)),
      level_(std::move(source.level)),
      compiled_(compiled.begin(), compiled.end()),
      hash_(hash_bytes(compiled)),
      client_bytes_(client_bytes),
      client_hash_(client_bytes == compiled.size() ? hash_ : hash_bytes(client_part())) {
    for (const Kind& kind : game.kinds) {
        const auto index = static_cast<std::uint16_t>(pools_.size());
        const auto capacity = static_cast<int>(capacity_of(kind, seats_, source.capacities[index]));
        const int first_block = blocks();
        pool_of_block_.resize(first_block + (capacity + block_slots - 1) / block_slots, index);
        pools_.push_back({&kind, first_block, blocks(), capacity, entity_bytes_,
                          kind.layout().size(), entities_});
        entities_ += capacity;
        entity_bytes_ += capacity * kind.layout().size();
    }
}

Result<std::shared_ptr<const Map>> map_with_rules(const Map& map, const void* rules) {
    const GameType& game = map.game();
    const Bytes compiled = map.compiled();
    // Past all that `write_source` puts before the rules.
    ByteReader in(compiled);
    in.bytes(1 + 8);
    in.sized_bytes();
    in.bytes(1 + 2 + 4 + 2 * game.kinds.size());
    const Bytes before = compiled.first(compiled.size() - in.rest().size());
    std::vector<std::uint8_t> replaced = game.rules.layout().defaults;
    game.rules.decode(in, replaced.data());

    std::vector<std::uint8_t> buffer(compiled.size() + game.rules.max_bytes());
    ByteWriter out(buffer);
    out.bytes(before);
    game.rules.encode(rules, out);
    out.bytes(in.rest());
    return Map::load(game, out.written());
}

std::uint64_t Map::usable_slots(int block) const {
    const Pool& pool = pool_of_block(block);
    return low_mask(pool.capacity - (block - pool.first_block) * block_slots);
}

}  // namespace tactus::detail
