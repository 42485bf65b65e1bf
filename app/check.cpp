// `tactus check`: reads a file as the server would, and prints the values in effect.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tactus/app/commands.hpp>
#include <tactus/app/simulator/scenario.hpp>
#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/host/config/dpdk_config.hpp>
#include <tactus/control/host/matches/match_footprint.hpp>
#include <tactus/control/http/pages.hpp>
#include <tactus/control/maps/tiled/tiled_config.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

bool has_any(const ConfigTable& table, std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) { return table.has(key); });
}

void warn_of_floats(const HostedMap& hosted) {
    for (const Kind& kind : hosted.map->game().kinds) {
        if (is_input_only(hosted.settings.sync.model) &&
            std::ranges::count(kind.layout().leaves, ValueType::real, &LeafField::value_type) > 0) {
            fmt::print(stderr,
                       "warning: {} has float fields, and this sync model needs the same bits on "
                       "every player's machine\n",
                       kind.layout().name);
        }
    }
}

/// Adds what was found in the map's Tiled file, if it has one.
void add_tiled_counts(const ConfigTable& map, nlohmann::ordered_json& report) {
    LevelSource unused;
    if (const std::optional<TiledCounts> counts = read_tiled(map.table("tiled"), unused)) {
        report["solid_tiles"] = counts->solid_tiles;
        report["solid_objects"] = counts->solid_objects;
        report["objects"] = counts->objects;
    }
}

void add_mesh_figures(const Level& level, nlohmann::ordered_json& report) {
    const auto json_of = [](Vec3 point) {
        return nlohmann::ordered_json{point.x.to_double(), point.y.to_double(),
                                      point.z.to_double()};
    };
    report["mesh_triangles"] = level.triangles().size();
    if (!level.mesh().empty()) {
        report["mesh_bounds"] = {{"min", json_of(level.mesh().bounds().min)},
                                 {"max", json_of(level.mesh().bounds().max)}};
    }
    report["navmesh_polygons"] = level.navmesh().polygons().size();
}

}  // namespace

int CheckCommand::run(Games games) const {
    ConfigTable table = ConfigTable::load(file);
    if (table.keys().empty()) {
        throw InputError(printable(file) +
                         ": has no keys; give a server config, a map config or a scenario");
    }
    // Any of a kind's own keys will do, so that one misspelt key does not change the kind.
    std::string_view kind = "server";
    const GameType* game = nullptr;
    std::shared_ptr<const Map> map;
    MatchFootprint memory;
    if (const std::filesystem::path path = file; path.filename().string().starts_with('_')) {
        // Defaults mean something only in the maps that take them.
        kind = "defaults";
        MapCatalog(path.has_parent_path() ? path.parent_path() : ".", games).load_all();
    } else if (has_any(table,
                       {"game", "extends", "max_players", "tick", "rules", "level", "tiled"})) {
        kind = "map";
        inherit(table);
        const HostedMap hosted = read_map_config(table, games);
        map = hosted.map;
        game = &map->game();
        memory = MatchFootprint::measure(hosted);
        warn_of_floats(hosted);
        for (const std::string& warning : game->warnings()) {
            fmt::print(stderr, "warning: {}\n", warning);
        }
    } else if (has_any(table, {"map", "players", "teams", "seconds", "link", "event", "expect"})) {
        kind = "scenario";
        read_scenario(table, MapCatalog(maps, games));
    } else {
        const ServerConfig config = read_server_config(table);
        if (const auto fault = dpdk_fault_in(config.host)) {
            table.fail("backend", *fault);
        }
        const WebPages readable(config.pages);
    }

    if (json) {
        nlohmann::ordered_json report{{"file", file}, {"kind", kind}};
        if (game != nullptr) {
            report["hooks"] = game->hooks;
            report["memory"] = {{"match_bytes", memory.match},
                                {"spectators_bytes", memory.spectators},
                                {"move_bytes", memory.move},
                                {"capture_bytes", memory.capture}};
            add_tiled_counts(table, report);
            add_mesh_figures(map->level(), report);
        }
        report["effective"] = table.effective_json();
        fmt::print("{}\n", printable(dump_json(report)));
    } else {
        fmt::print("# {} is a valid {} file. In effect:\n{}", printable(file), kind,
                   table.effective_toml());
        if (game != nullptr) {
            fmt::print("\n# Hooks found in {}: {}\n", game->name, fmt::join(game->hooks, ", "));
            if (const Level& level = map->level(); !level.triangles().empty()) {
                fmt::print("# The level has {} triangles, and {} navmesh polygons.\n",
                           level.triangles().size(), level.navmesh().polygons().size());
            }
            fmt::print(
                "# Memory: a match takes {}; {} more with spectators, and {} more during a move.\n"
                "# A host also keeps up to 32 buffers of {} for checkpoints.\n",
                mebibytes(memory.match), mebibytes(memory.spectators), mebibytes(memory.move),
                mebibytes(memory.capture));
        }
    }
    return 0;
}

}  // namespace tactus::detail
