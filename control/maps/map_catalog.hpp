// The maps in a folder, where NAME.toml is the map NAME. Names that start with _ hold defaults.
#pragma once

#include <map>

#include <tactus/control/maps/map_config.hpp>

namespace tactus::detail {

class MapCatalog {
public:
    /// An empty path means the bundled maps. Throws an InputError if the folder has no maps.
    MapCatalog(const std::filesystem::path& folder, Games games);

    const std::vector<std::string>& names() const { return names_; }

    /// Reads the file. Throws an InputError if it is bad, or if there is no such map.
    HostedMap load(const std::string& name) const;

    std::map<std::string, HostedMap> load_all() const;

private:
    std::filesystem::path folder_;
    Games games_;
    std::vector<std::string> names_;
};

/// Lays under a map's file, in this order, the map that it `extends`, its folder's `_GAME.toml`,
/// and its folder's `_defaults.toml`.
void inherit(ConfigTable& map_file);

/// "there is no map "arnea"; did you mean "arena"?"
std::string no_such_map(std::string_view name, std::span<const std::string> known);

}  // namespace tactus::detail
