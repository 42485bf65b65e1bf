// A server's saved worlds, opened from outside it. The server may be running.
#pragma once

#include <tactus/app/worlds/commands.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_folder.hpp>
#include <tactus/control/storage/worlds/newest_save.hpp>

namespace tactus::detail {

/// Bad input is an InputError.
class WorldStore {
public:
    /// Only with `may_create` does it make a SQLite database where there is none.
    explicit WorldStore(const WorldsLocation& location, bool may_create = false);

    /// The world with that id, or the one unended world of the map with that name.
    MatchId find(const std::string& name);

    /// As WorldCopies::worlds, and then a lone host's that have only a checkpoint file.
    std::vector<MatchRecord> worlds(bool with_ended = false);

    /// That copy, or else the later of the latest copy and a lone host's checkpoint file.
    SavedMatch read(MatchId world, std::optional<std::int64_t> copy = {});

    /// What restoring it in this program would change. Throws a BadCheckpoint if that would be
    /// refused.
    std::vector<std::string> dry_run(const SavedMatch& saved, Games games) const;

    const ServerConfig config;
    HistoryStore history;
    WorldCopies copies;
    CheckpointFolder folder;
};

}  // namespace tactus::detail
