#include <tactus/control/maps/level_config.hpp>
#include <tactus/control/maps/meshes/mesh_config.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/core/limits.hpp>

namespace tactus::detail {
namespace {

Vec3 read_point(const ConfigTable& table, std::string_view key) {
    table.require(key, "[0, 0, 0]");
    const std::vector<double> xyz = table.numbers(key, 3, 3, -max_level_extent, max_level_extent);
    return {Fixed::from_double(xyz[0]), Fixed::from_double(xyz[1]), Fixed::from_double(xyz[2])};
}

void read_files(const ConfigTable& files, bool server_only, LevelSource& level) {
    std::size_t total = 0;
    for (const std::string& name : files.keys()) {
        if (std::ranges::count(level.files, name, &LevelFile::name) > 0) {
            files.fail(name, "level.files has this name too; keep one of them");
        }
        const auto path = files.path_of(name).parent_path() / files.text(name, "");
        try {
            const std::string bytes = read_file(path, max_transfer_bytes);
            level.files.push_back({name, {bytes.begin(), bytes.end()}, server_only});
        } catch (const InputError& error) {
            files.fail(name, error.what());
        }
        total += level.files.back().bytes.size();
        if (total > max_transfer_bytes) {
            files.fail(name, "with this one, the map's files are over 256 MiB");
        }
    }
}

}  // namespace

LevelSource read_level(const ConfigTable& table) {
    LevelSource level;
    for (const ConfigTable& entry : table.tables("solids")) {
        const Box box{read_point(entry, "min"), read_point(entry, "max")};
        if (!box.overlaps(box)) {
            entry.fail("max", "the box has no volume; make max greater than min on all three axes");
        }
        level.solids.push_back(box);
    }
    for (const ConfigTable& entry : table.tables("surfaces")) {
        const Surface surface{read_point(entry, "from"), read_point(entry, "to")};
        if (!surface.has_area()) {
            entry.fail("to", "the surface has no area; make from and to differ in both x and z");
        }
        level.surfaces.push_back(surface);
    }
    for (const ConfigTable& entry : table.tables("markers")) {
        entry.require("type", "\"spawn\"");
        level.markers.push_back(
            {entry.text("type", ""), read_point(entry, "at"),
             Angle::degrees(Fixed::from_double(entry.number("yaw", 0, -360, 360))),
             entry.text("name", "")});
    }
    read_meshes(table, level);
    read_files(table.table("files"), false, level);
    read_files(table.table("server_files"), true, level);
    return level;
}

}  // namespace tactus::detail
