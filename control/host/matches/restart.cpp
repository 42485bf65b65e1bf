#include <tactus/control/host/matches/restart.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {

/// The match's row, made anew if the history has been deleted or replaced since.
MatchRecord Restart::row_for(MatchId id) {
    if (std::optional<MatchRecord> record = history_.find(id)) {
        return std::move(*record);
    }
    const SavedMatch saved = SavedMatch::unpack(folder_.fence(id, 0).value_or(""));
    const auto maps = maps_.current();
    const auto map = maps->find(saved.map);

    return history_
        .create({id, saved.map, map == maps->end() ? "" : map->second.map->game().name, self_.id,
                 self_.zone})
        .match;
}

/// Gives the match up if its checkpoint will never do. Throws if another start might restore it.
void Restart::restore_or_give_up(MatchId id, bool is_quarantined) {
    try {
        const MatchRecord match = row_for(id);
        if (is_quarantined) {
            ++counters_.quarantined;
            throw BadCheckpoint(std::string(quarantine_reason));
        }
        starter_.resume(id, match.epoch, {});
    } catch (const UnfitCheckpoint&) {
        throw;
    } catch (const BadCheckpoint& error) {
        if (const std::optional<MatchRecord> match = history_.find(id)) {
            audit_.give_up(*match, error.what());
        }
        log(LogLevel::error, "match " + to_string(id) + ": not restored: " + error.what() +
                                 "; its checkpoint is kept as " + folder_.set_aside(id).string());
    }
}

void Restart::clear_finished() {
    for (const MatchId id : folder_.matches()) {
        const std::optional<MatchRecord> match = history_.find(id);
        if (match && match->state == MatchState::crashed) {
            log(LogLevel::warning,
                "match " + to_string(id) +
                    ": the history has it as crashed; its checkpoint is kept as " +
                    folder_.set_aside(id).string());
        } else if (match && is_final(match->state)) {
            folder_.remove(id);
        }
    }
}

void Restart::resume_matches(std::span<const PastCrash> crashes) {
    // Results that the last process could only spool come first.
    if (!writer_.flush()) {
        throw DatabaseError(DatabaseError::Kind::unavailable, history_.name() + " is away");
    }
    clear_finished();
    std::set<MatchId> spared;
    std::string complaints;
    for (const MatchId id : folder_.matches()) {
        try {
            if (!registry_.contains(id)) {
                restore_or_give_up(id, std::ranges::count(crashes, id, &PastCrash::match) >=
                                           crashes_to_quarantine);
            }
        } catch (const DatabaseError&) {
            throw;
        } catch (const std::runtime_error& error) {
            spared.insert(id);
            complaints +=
                folder_.file_of(id).string() + " cannot be restored: " + error.what() + "; ";
        }
    }
    for (const MatchRecord& match : audit_.missing_matches()) {
        if (!spared.contains(match.id)) {
            audit_.give_up(match, "its host stopped, and it had no checkpoint");
        }
    }
    if (!spared.empty()) {
        throw InputError(complaints +
                         "start with the program, maps and settings that saved a match, or remove "
                         "its file to give it up");
    }
}

}  // namespace tactus::detail
