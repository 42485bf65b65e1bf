#include <algorithm>

#include <fmt/format.h>

#include <tactus/control/maps/tiled/importer.hpp>
#include <tactus/control/maps/tiled/limits.hpp>
#include <tactus/control/maps/tiled/tiled_config.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

const tiled::Element& open_map(const ConfigTable& table, tiled::Files& files) {
    table.require("file", "\"level.tmx\"");
    std::string name = table.text("file", "");
    std::ranges::replace(name, '\\', '/');
    try {
        return files.open(table.path_of("file").parent_path() / name, "map");
    } catch (const InputError& error) {
        table.fail("file", error.what());
    }
}

std::vector<std::string> read_solid_layers(const ConfigTable& table, const tiled::Element& map) {
    const std::vector<std::string> layers = tiled::layer_names(map);
    std::vector<std::string> wanted = table.texts("solid_layers");
    for (const std::string& name : wanted) {
        if (std::ranges::find(layers, name) != layers.end()) {
            continue;
        }
        const std::optional<std::string> guess = nearest(name, layers);
        const std::string fix =
            guess ? fmt::format("did you mean \"{}\"?", excerpt(*guess))
                  : "name one of: " + excerpt(fmt::to_string(fmt::join(layers, ", ")));
        table.fail("solid_layers", fmt::format("{} has no layer \"{}\"; {}",
                                               printable(map.file->native()), excerpt(name), fix));
    }
    return wanted;
}

}  // namespace

std::optional<TiledCounts> read_tiled(const ConfigTable& table, LevelSource& level) {
    if (table.keys().empty()) {
        return std::nullopt;
    }
    tiled::Files files;
    const tiled::Element& map = open_map(table, files);
    const double tile_width = tiled::cell_size_of(map).x;
    const tiled::ImportSettings settings{
        read_solid_layers(table, map),
        table.number("pixels_per_metre", tile_width, 0.01, tiled::max_cell_pixels)};
    return tiled::import_map(files, map, settings, level);
}

}  // namespace tactus::detail
