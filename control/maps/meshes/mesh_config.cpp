#include <numbers>

#include <tactus/control/maps/meshes/mesh_config.hpp>
#include <tactus/control/maps/meshes/model.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// Scaled, then turned, then moved.
Transform read_placement(const ConfigTable& entry) {
    const double scale = entry.number("scale", 1, 1e-6, 1e6);
    const double yaw = entry.number("yaw", 0, -360, 360) * std::numbers::pi / 180;
    const std::vector<double> at = entry.numbers("at", 3, 3, -max_level_extent, max_level_extent);
    return {{Real3{std::cos(yaw), 0, -std::sin(yaw)} * scale, Real3{0, scale, 0},
             Real3{std::sin(yaw), 0, std::cos(yaw)} * scale},
            at.empty() ? Real3{} : Real3{at[0], at[1], at[2]}};
}

void read_mesh(const ConfigTable& entry, LevelSource& level) {
    entry.require("file", "\"town.glb\"");
    const std::filesystem::path path = entry.path_of("file").parent_path() / entry.text("file", "");
    const Transform placement = read_placement(entry);
    const ModelChoice choice{entry.texts("include"), entry.texts("exclude"),
                             entry.texts("markers")};
    const std::string extension = lower_case(path.extension().string());
    if (extension != ".obj" && extension != ".gltf" && extension != ".glb") {
        entry.fail("file", printable(path.string()) +
                               " is not a .gltf, .glb or .obj file; export it as one");
    }
    const std::size_t before = level.triangles.size() + level.markers.size();
    ModelSink sink(choice, level);
    try {
        (extension == ".obj" ? read_obj : read_gltf)(path, placement, sink);
    } catch (const InputError& error) {
        const std::string name = printable(path.string());
        entry.fail("file", std::string_view(error.what()).starts_with(name)
                               ? error.what()
                               : name + ": " + error.what());
    }
    for (const auto& [key, patterns] : {std::pair{"include", &choice.include},
                                        {"exclude", &choice.exclude},
                                        {"markers", &choice.markers}}) {
        if (const std::optional<std::string> pattern = sink.unmatched(*patterns)) {
            entry.fail(key, "nothing in the file matches " + string_literal(*pattern));
        }
    }
    if (level.triangles.size() + level.markers.size() == before) {
        entry.fail("file", printable(path.string()) + " gives no triangles");
    }
}

}  // namespace

void read_meshes(const ConfigTable& table, LevelSource& level) {
    for (const ConfigTable& entry : table.tables("meshes")) {
        read_mesh(entry, level);
    }
}

}  // namespace tactus::detail
