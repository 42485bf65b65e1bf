#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

#include <tactus/control/maps/navmesh/baking.hpp>
#include <tactus/control/maps/navmesh/navmesh_config.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/core/limits.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view navmesh_magic = "TACTUSNM";
constexpr int navmesh_file_version = 1;

NavMeshSettings read_navmesh_settings(const ConfigTable& table,
                                      std::span<const Triangle> triangles) {
    const auto read_fixed = [&](std::string_view key, double fallback, double min, double max) {
        return Fixed::from_double(table.number(key, fallback, min, max));
    };
    NavMeshSettings settings{
        .walker = {.radius = read_fixed("radius_m", 0.4, 0, 10),
                   .height = read_fixed("height_m", 1.8, 0.3, 20),
                   .step_height = read_fixed("step_m", 0.4, 0, 10),
                   .steepest = Angle::degrees(read_fixed("steepest_degrees", 46, 1, 85))},
        .cell = read_fixed("cell_m", 0.25, 0.05, 4)};
    settings.bounds = triangles.empty() ? Box{} : bounds_of(triangles.front());
    for (const Triangle& triangle : triangles) {
        settings.bounds = enclosing(settings.bounds, bounds_of(triangle));
    }
    const std::vector<double> min = table.numbers("min", 3, 3, -max_level_extent, max_level_extent);
    const std::vector<double> max = table.numbers("max", 3, 3, -max_level_extent, max_level_extent);
    for (int axis = 0; axis < 3; ++axis) {
        Box& bounds = settings.bounds;
        bounds.min[axis] = min.empty() ? bounds.min[axis]
                                       : std::max(bounds.min[axis], Fixed::from_double(min[axis]));
        bounds.max[axis] = max.empty() ? bounds.max[axis]
                                       : std::min(bounds.max[axis], Fixed::from_double(max[axis]));
    }
    return settings;
}

/// Of all that a navmesh is baked from.
std::uint64_t fingerprint_of(std::span<const Triangle> triangles, const NavMeshSettings& settings) {
    Hasher hasher;
    hasher.add(hash_bytes(
        {reinterpret_cast<const std::uint8_t*>(triangles.data()), triangles.size_bytes()}));
    const auto& [walker, cell, bounds] = settings;
    for (const Fixed number :
         {walker.radius, walker.height, walker.step_height, walker.steepest.to_degrees(), cell,
          bounds.min.x, bounds.min.y, bounds.min.z, bounds.max.x, bounds.max.y, bounds.max.z}) {
        hasher.add(number.raw());
    }
    return hasher.value();
}

/// None if it must be baked again.
std::optional<std::vector<NavPolygon>> read_kept_navmesh(const std::filesystem::path& path,
                                                         std::uint64_t fingerprint) {
    if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
        return {};
    }
    const std::string bytes = read_file(path, max_transfer_bytes);
    if (!bytes.empty() && !bytes.starts_with(navmesh_magic)) {
        throw InputError(printable(path.string()) +
                         " is not a navmesh, so it will not be replaced");
    }
    ByteReader in(bytes_of(bytes));
    in.bytes(navmesh_magic.size());
    if (in.u8() != navmesh_file_version || in.u64() != fingerprint) {
        return {};
    }
    const std::uint64_t checksum = in.u64();
    const bool is_whole = checksum == hash_bytes(in.rest());
    std::vector<NavPolygon> polygons = read_nav_polygons(in, max_level_extent);
    return is_whole && in.finished() ? std::optional(std::move(polygons)) : std::nullopt;
}

void keep_navmesh(const std::filesystem::path& path, std::uint64_t fingerprint,
                  std::span<const NavPolygon> polygons) {
    std::size_t room = 64;
    for (const NavPolygon& polygon : polygons) {
        room += 128 + 8 * polygon.links.size();
    }
    std::vector<std::uint8_t> bytes(room);
    ByteWriter out(bytes);
    out.bytes(bytes_of(navmesh_magic));
    out.u8(navmesh_file_version);
    out.u64(fingerprint);
    ByteWriter checksum(out.rest());
    out.skip(8);
    const std::size_t start = out.size();
    write_nav_polygons(polygons, out);
    checksum.u64(hash_bytes(out.written().subspan(start)));

    const std::filesystem::path draft = fmt::format("{}.{}", path.string(), ::getpid());
    const bool is_written =
        bool(std::ofstream(draft, std::ios::binary) << text_of(out.written()) << std::flush);
    if (!is_written || ::rename(draft.c_str(), path.c_str()) != 0) {
        ::unlink(draft.c_str());
        log(LogLevel::warning, printable(path.string()) +
                                   " cannot be written, so the navmesh is baked at every start");
    }
}

}  // namespace

void read_navmesh(const ConfigTable& table, LevelSource& level) {
    const bool is_enabled = table.boolean("enabled", false);
    const std::string file = table.text("file", "");
    const std::vector<Triangle> triangles =
        is_enabled ? with_faces_of(level.solids, level.triangles) : std::vector<Triangle>{};
    const NavMeshSettings settings = read_navmesh_settings(table, triangles);
    if (!is_enabled) {
        return;
    }
    const Vec3 size = settings.bounds.max - settings.bounds.min;
    if ((size.x.raw() / settings.cell.raw()) * (size.z.raw() / settings.cell.raw()) >
        max_navmesh_cells) {
        table.fail(
            "cell_m",
            "the navmesh would have over 100 million cells; make them larger, or give min and max");
    }
    const std::uint64_t fingerprint = fingerprint_of(triangles, settings);
    const std::filesystem::path path = table.path_of("file").parent_path() / file;
    try {
        auto kept = file.empty() ? std::nullopt : read_kept_navmesh(path, fingerprint);
        level.nav_polygons =
            kept ? std::move(*kept) : bake_navmesh(TriangleMesh(triangles), settings);
        if (!kept && !file.empty()) {
            keep_navmesh(path, fingerprint, level.nav_polygons);
        }
    } catch (const InputError& error) {
        table.fail(file.empty() ? "enabled" : "file", error.what());
    }
    if (level.nav_polygons.empty()) {
        table.fail("enabled",
                   "nothing in the level can be walked on; see that its floors face up, and lie "
                   "within min and max");
    }
}

}  // namespace tactus::detail
