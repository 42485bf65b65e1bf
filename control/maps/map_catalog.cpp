#include <fmt/format.h>

#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/support/bundled_files.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

namespace fs = std::filesystem;

MapCatalog::MapCatalog(const fs::path& folder, Games games)
    : folder_(folder.empty() ? bundled_maps() : folder), games_(games) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
        // Editors and macOS leave hidden files beside the real ones.
        const std::string name = entry.path().stem().string();
        if (entry.path().extension() == ".toml" && !name.starts_with('.') &&
            !name.starts_with('_')) {
            names_.push_back(name);
        }
    }
    if (names_.empty()) {
        throw InputError(fmt::format("{}: {}; give --maps a folder of NAME.toml files",
                                     printable(folder_.string()),
                                     error ? error.message() : "there are no maps here"));
    }
    std::ranges::sort(names_);
}

HostedMap MapCatalog::load(const std::string& name) const {
    if (!std::ranges::binary_search(names_, name)) {
        throw InputError(no_such_map(name, names_));
    }
    ConfigTable file = ConfigTable::load(folder_ / (name + ".toml"));
    inherit(file);
    return read_map_config(file, games_);
}

void inherit(ConfigTable& map_file) {
    constexpr int longest_chain = 8;
    const fs::path folder = map_file.path().parent_path();
    std::error_code ignored;
    const auto sibling = [&](const std::string& name) {
        const fs::path path = folder / (name + ".toml");
        const bool usable = name.find('/') == std::string::npos && fs::exists(path, ignored);
        return usable ? std::optional(ConfigTable::load(path)) : std::nullopt;
    };

    ConfigTable link = map_file;
    for (int length = 0; link.has("extends"); ++length) {
        const std::optional<ConfigTable> parent = sibling(link.text("extends", ""));
        if (!parent || length == longest_chain) {
            link.fail(
                "extends",
                parent ? "the maps extend each other in a circle, or over 8 deep; break the chain"
                       : "there is no such map in this folder; give its name without .toml");
        }
        map_file.underlay(*parent);
        link = *parent;
    }
    const std::optional<ConfigTable> defaults = sibling("_defaults");
    const ConfigTable& names_game = map_file.has("game") || !defaults ? map_file : *defaults;
    for (const auto& under :
         {names_game.has("game") ? sibling("_" + names_game.text("game", "")) : std::nullopt,
          defaults}) {
        if (under) {
            map_file.underlay(*under);
        }
    }
}

std::map<std::string, HostedMap> MapCatalog::load_all() const {
    std::map<std::string, HostedMap> maps;
    for (const std::string& name : names_) {
        maps.emplace(name, load(name));
    }
    return maps;
}

std::string no_such_map(std::string_view name, std::span<const std::string> known) {
    const std::optional<std::string> meant = nearest(name, known);
    return fmt::format("there is no map \"{}\"; {}", excerpt(name),
                       printable(meant ? fmt::format("did you mean \"{}\"?", *meant)
                                       : fmt::format("choose among {}", fmt::join(known, ", "))));
}

}  // namespace tactus::detail
