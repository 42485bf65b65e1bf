#include <tactus/control/host/matches/restart.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_left_running = 100'000;

/// The match's row, made anew if the history has been deleted or replaced since.
MatchRecord row_for(const MatchLifecycle::Parts& parts, MatchId id) {
    if (std::optional<MatchRecord> record = parts.history.find(id)) {
        return std::move(*record);
    }
    const SavedMatch saved = SavedMatch::unpack(parts.checkpoints.fence(id, 0).value_or(""));
    const auto maps = parts.maps.current();
    const auto map = maps->find(saved.map);
    const HostLease& self = parts.status.identity();
    return parts.history
        .create({id, saved.map, map == maps->end() ? "" : map->second.map->game().name, self.id,
                 self.zone})
        .match;
}

/// Gives the match up if its checkpoint will never do. Throws if it may, at another start.
void restore_or_give_up(const MatchLifecycle::Parts& parts, MatchLifecycle& lifecycle,
                        CheckpointFolder& folder, MatchId id, bool is_quarantined) {
    try {
        const MatchRecord match = row_for(parts, id);
        if (is_quarantined) {
            ++parts.counters.quarantined;
            throw BadCheckpoint(std::string(quarantine_reason));
        }
        lifecycle.resume(id, match.epoch, {});
    } catch (const UnfitCheckpoint&) {
        throw;
    } catch (const BadCheckpoint& error) {
        if (const std::optional<MatchRecord> match = parts.history.find(id)) {
            lifecycle.give_up(*match, error.what());
        }
        log(LogLevel::error, "match " + to_string(id) + ": not restored: " + error.what() +
                                 "; its checkpoint is kept as " + folder.set_aside(id).string());
    }
}

}  // namespace

void clear_finished(const MatchLifecycle::Parts& parts, CheckpointFolder& folder) {
    for (const MatchId id : folder.matches()) {
        const std::optional<MatchRecord> match = parts.history.find(id);
        if (match && match->state == MatchState::crashed) {
            log(LogLevel::warning,
                "match " + to_string(id) +
                    ": the history has it as crashed; its checkpoint is kept as " +
                    folder.set_aside(id).string());
        } else if (match && is_final(match->state)) {
            folder.remove(id);
        }
    }
}

void pick_up_after_restart(const MatchLifecycle::Parts& parts, MatchLifecycle& lifecycle,
                           CheckpointFolder& folder, std::span<const PastCrash> crashes) {
    // Results that the last process could only spool come first.
    if (!parts.writer.flush()) {
        throw DatabaseError(DatabaseError::Kind::unavailable, parts.history.name() + " is away");
    }
    clear_finished(parts, folder);
    std::set<MatchId> spared;
    std::string complaints;
    for (const MatchId id : folder.matches()) {
        try {
            if (!parts.matches.knows(id)) {
                restore_or_give_up(
                    parts, lifecycle, folder, id,
                    std::ranges::count(crashes, id, &PastCrash::match) >= crashes_to_quarantine);
            }
        } catch (const DatabaseError&) {
            throw;
        } catch (const std::runtime_error& error) {
            spared.insert(id);
            complaints +=
                folder.file_of(id).string() + " cannot be restored: " + error.what() + "; ";
        }
    }
    const std::string& self = parts.status.identity().id;
    for (const MatchRecord& match :
         parts.history.matches({.running = true, .host = self, .limit = max_left_running})) {
        if (!lifecycle.is_here(match.id) && !spared.contains(match.id)) {
            lifecycle.give_up(match, "its host stopped, and it had no checkpoint");
        }
    }
    if (!spared.empty()) {
        throw InputError(complaints +
                         "start with the program, maps and settings that saved a match, or remove "
                         "its file to give it up");
    }
}

}  // namespace tactus::detail
