#include <fmt/format.h>

#include <tactus/app/worlds/world_store.hpp>
#include <tactus/control/host/matches/own_rules.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/storage/data_folder.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {
namespace {

/// A misspelt --data-dir must not look like a server with no worlds.
std::string existing_database(const ServerConfig& config, bool may_create) {
    const bool is_used = !DataFolder::name_of(config.data_dir).empty() ||
                         std::filesystem::exists(config.data_dir / "history.db");
    if (config.history.database.empty() && !is_used) {
        if (!may_create) {
            throw InputError(
                fmt::format("no server has used the folder {}; give the server's --data-dir, "
                            "--database or --config",
                            printable(config.data_dir.string())));
        }
        std::filesystem::create_directories(config.data_dir);
    }
    return config.history.database_url(config.data_dir);
}

}  // namespace

WorldStore::WorldStore(const WorldsLocation& location, bool may_create)
    : config(load_server_config(location.config, location.overrides)),
      history(existing_database(config, may_create)),
      copies(history, config.worlds),
      folder(config.data_dir / "checkpoints") {}

std::vector<MatchRecord> WorldStore::worlds(bool with_ended) {
    std::vector<MatchRecord> found = copies.worlds(with_ended);
    for (const MatchId id : folder.matches()) {
        const MatchRecord world = history.find(id).value_or(MatchRecord{{.id = id}});
        if (!copies.is_world(id) && (with_ended || !is_final(world.state))) {
            found.push_back(world);
        }
    }
    return found;
}

MatchId WorldStore::find(const std::string& name) {
    const MatchId id{parse_unsigned(name, 16).value_or(0)};
    if (id != MatchId{} && (copies.is_world(id) || std::filesystem::exists(folder.file_of(id)))) {
        return id;
    }
    std::vector<MatchRecord> on_map = worlds();
    std::erase_if(on_map, [&](const MatchRecord& world) { return world.map != name; });
    if (on_map.size() > 1) {
        throw InputError(
            fmt::format("the map \"{}\" has {} worlds, so give an id; see `worlds list`",
                        excerpt(name), on_map.size()));
    }
    if (on_map.empty()) {
        throw InputError(fmt::format("{} has no world \"{}\"; see `worlds list`", history.name(),
                                     excerpt(name)));
    }
    return on_map.front().id;
}

SavedMatch WorldStore::read(MatchId world, std::optional<std::int64_t> copy) {
    if (!copy) {
        std::optional<std::string> file = folder.fence(world, 0);
        // The last checkpoint of a world that has ended holds only its history.
        const std::optional<MatchRecord> record = history.find(world);
        if (record && is_final(record->state)) {
            file.reset();
        }
        return newest_save(world, file, copies).saved;
    }
    std::optional<std::string> packed = copies.read(world, *copy);
    if (!packed) {
        throw InputError(fmt::format("the world {0} has no copy {1}; see `worlds list {0}`",
                                     to_string(world), *copy));
    }
    return unpack_save(world, std::move(*packed)).saved;
}

std::vector<std::string> WorldStore::dry_run(const SavedMatch& saved, Games games) const {
    const MapCatalog catalog(config.maps, games);
    if (std::ranges::count(catalog.names(), saved.map) == 0) {
        throw UnfitCheckpoint(no_such_map(saved.map, catalog.names()));
    }
    Result<HostedMap> hosted = with_own_rules(catalog.load(saved.map), saved.options.rules);
    if (!hosted) {
        throw UnfitCheckpoint("the match's \"rules\": " + hosted.problem());
    }
    const auto match = std::make_unique<Match>(
        MatchPlan{.id = saved.match, .hosted = *hosted, .keeps_journal = true});
    if (const std::optional<Problem> problem = match->restore(bytes_of(saved.state))) {
        throw UnfitCheckpoint(problem->text);
    }
    return match->migration_notes();
}

}  // namespace tactus::detail
