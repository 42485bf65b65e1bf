// `tactus worlds restore`, `import` and `end`. Each changes only the database, and hosts follow it.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <tactus/app/worlds/world_store.hpp>
#include <tactus/control/cluster/abandon.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_json.hpp>
#include <tactus/control/storage/data_folder.hpp>
#include <tactus/control/storage/worlds/world_replacement.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_export_bytes = std::size_t{1} << 30;

void replace_and_report(WorldStore& store, WorldReplacement replacement, bool as_json) {
    if (const std::string name = DataFolder::name_of(store.config.data_dir); !name.empty()) {
        replacement.lone_host = std::string(lone_host_prefix) + name;
    }
    const MatchId saved_id = replacement.saved.match;
    const MatchRecord world = replace_world(store.copies, std::move(replacement));
    if (as_json) {
        fmt::print("{}\n", dump_json({{"id", to_string(world.id)},
                                      {"map", world.map},
                                      {"epoch", world.epoch},
                                      {"step", world.step.number}}));
    } else {
        if (world.id != saved_id) {
            fmt::print("the world {} has ended, so this is a new one\n", to_string(saved_id));
        }
        fmt::print("the world {} goes on from step {}, as soon as a host takes it\n",
                   to_string(world.id), world.step.number);
    }
}

}  // namespace

int RestoreWorldCommand::run(Games /*games*/) const {
    WorldStore store(location);
    replace_and_report(store,
                       {.saved = store.read(store.find(world), copy),
                        .is_for_any_host = is_for_any_host,
                        .is_forced = is_forced},
                       json);
    return 0;
}

int ImportWorldCommand::run(Games games) const {
    const std::string text = read_text_file(file, max_export_bytes);
    WorldStore store(location, true);
    ExportedWorld imported;
    const SavedMatch& saved = imported.saved;
    try {
        imported = checkpoint_from_json(text);
        store.dry_run(saved, games);
    } catch (const std::runtime_error& error) {
        throw InputError(printable(file) + ": " + error.what());
    }
    const std::string game = MapCatalog(store.config.maps, games).load(saved.map).map->game().name;
    replace_and_report(store,
                       {.saved = std::move(imported.saved),
                        .reason = CopyReason::import,
                        .game = game,
                        .is_for_any_host = is_for_any_host,
                        .epoch_began = imported.epoch_began,
                        .is_forced = is_forced},
                       json);
    return 0;
}

int EndWorldCommand::run(Games /*games*/) const {
    WorldStore store(location);
    const MatchId id = store.find(world);
    // A lone host whose history was deleted knows a world only by its file, which it clears away
    // once the history says that the world has ended.
    const MatchRecord record = store.history.create({.id = id, .host = std::string(no_host)}).match;
    if (!is_final(record.state) && !end_world(record, store.folder, store.copies)) {
        throw std::runtime_error("the world has just changed host; try again");
    }
    fmt::print("the world {} has ended\n", to_string(id));
    return 0;
}

}  // namespace tactus::detail
