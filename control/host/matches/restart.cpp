#include <tactus/control/host/matches/match_log.hpp>
#include <tactus/control/host/matches/restart.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration world_retry_interval = 10s;

}  // namespace

/// The world's row, made anew if the history has been deleted or replaced since.
MatchRecord Restart::row_for(MatchId id) {
    if (std::optional<MatchRecord> record = history_.find(id)) {
        return std::move(*record);
    }
    const SavedMatch saved = SavedMatch::unpack(folder_.fence(id, 0).value_or(""));
    const auto maps = maps_.current();
    const auto map = maps->find(saved.map);
    return history_
        .create({.id = id,
                 .map = saved.map,
                 .game = map == maps->end() ? "" : map->second.map->game().name,
                 .host = self_.id,
                 .zone = self_.zone,
                 .tags = saved.options.tags})
        .match;
}

/// It is kept for a person to look at, and the world goes on from its durable copy.
void Restart::set_aside_if_corrupt(MatchId id) {
    try {
        unpack_save(id, folder_.fence(id, 0).value_or(""));
    } catch (const UnfitCheckpoint&) {
        throw;
    } catch (const BadCheckpoint& error) {
        const std::string kept = folder_.set_aside(id).string();
        log_match(LogLevel::error, id, std::string(error.what()) + "; it is kept as " + kept);
        if (const std::optional<MatchRecord> world = history_.find(id)) {
            copies_.note_waiting(*world, error.what());
        }
    }
}

Save Restart::save_of(MatchId id) {
    return newest_save(id, folder_.fence(id, 0), copies_);
}

/// Whether a quarantined world now has other code, or a state that an operator chose.
bool Restart::has_second_chance(const MatchRecord& world) {
    const std::optional<CopyLabel> copy = copies_.latest(world.id);
    const auto maps = maps_.current();
    const auto map = maps->find(world.map);
    return (copy && is_by_operator(copy->reason)) ||
           (map != maps->end() &&
            map->second.map->game().build_id != save_of(world.id).saved.build);
}

void Restart::resume(const MatchRecord& world, std::span<const PastCrash> crashes) {
    if (std::ranges::count(crashes, world.id, &PastCrash::match) >= crashes_to_quarantine) {
        if (!has_second_chance(world)) {
            counters_.quarantined += world.waiting == quarantine_reason ? 0 : 1;
            leave_waiting(world.id, std::string(quarantine_reason));
            return;
        }
        for (const PastCrash& crash : crashes) {
            if (crash.match == world.id) {
                archive(crash);
            }
        }
    }
    starter_.resume(world.id, world.epoch, {});
}

void Restart::leave_waiting(MatchId id, const std::string& reason) {
    // A try that failed may have raised the epoch.
    if (const std::optional<MatchRecord> world = history_.find(id);
        world && !is_final(world->state)) {
        retry_at_[{id, world->epoch}] = SystemClock().now() + world_retry_interval;
        audit_.leave_waiting(*world, reason);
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

bool Restart::may_have_worlds() const {
    const auto is_persistent = [](const auto& map) { return map.second.settings.is_persistent(); };
    return std::ranges::any_of(*maps_.current(), is_persistent) || counters_.orphans > 0 ||
           !folder_.matches().empty();
}

void Restart::resume_waiting() {
    const auto maps = maps_.current();
    std::erase_if(retry_at_, [](const auto& world) { return world.second <= SystemClock().now(); });
    std::vector<MatchRecord> waiting = copies_.worlds();
    std::erase_if(waiting, [&](const MatchRecord& world) {
        const bool is_ours =
            world.host == self_.id || (world.host == no_host && maps->contains(world.map));
        return !is_ours || registry_.contains(world.id);
    });
    counters_.orphans = waiting.size();
    {
        const std::scoped_lock lock(mutex_);
        waiting_ = waiting;
    }
    for (const MatchRecord& world : waiting) {
        if (retry_at_.contains({world.id, world.epoch})) {
            continue;
        }
        try {
            resume(world, recent_crashes(crash_folder_));
        } catch (const DatabaseError&) {
            throw;
        } catch (const TakeoverRefused&) {
            continue;
        } catch (const std::runtime_error& error) {
            leave_waiting(world.id, error.what());
        }
    }
}

void Restart::for_each_file(FunctionRef<void(MatchId)> act) {
    std::string complaints;
    for (const MatchId id : folder_.matches()) {
        try {
            if (!registry_.contains(id)) {
                act(id);
            }
        } catch (const DatabaseError&) {
            throw;
        } catch (const NoRoom& error) {
            leave_waiting(id, error.what());
        } catch (const std::runtime_error& error) {
            complaints +=
                folder_.file_of(id).string() + " cannot be restored: " + error.what() + "; ";
        }
    }
    if (!complaints.empty()) {
        throw InputError(complaints +
                         "start with a program, maps and settings that fit it, or give the world "
                         "up with `worlds end ID`");
    }
}

void Restart::resume_everything() {
    // Results that the last process could only spool come first.
    if (!writer_.flush()) {
        throw DatabaseError(DatabaseError::Kind::unavailable, history_.name() + " is away");
    }
    clear_finished();
    const std::vector<PastCrash> crashes = recent_crashes(crash_folder_);
    for_each_file([&](MatchId id) { set_aside_if_corrupt(id); });
    // If one world were migrated and the next refused, neither build could start.
    if (folder_.matches().size() > 1) {
        for_each_file([&](MatchId id) {
            if (std::ranges::count(crashes, id, &PastCrash::match) < crashes_to_quarantine) {
                starter_.rehearse(save_of(id));
            }
        });
    }
    for_each_file([&](MatchId id) { resume(row_for(id), crashes); });
    resume_waiting();
    starter_.may_have_unknown_worlds() = false;
    for (const MatchRecord& match : audit_.missing_matches()) {
        if (!copies_.is_world(match.id)) {
            audit_.give_up(match, "its host stopped, and it had no checkpoint");
        }
    }
}

void Restart::resume_after_start() {
    try {
        resume_everything();
    } catch (const std::runtime_error& error) {
        const bool has_worlds = !folder_.matches().empty();
        const std::scoped_lock lock(mutex_);
        // Once the host is ready it stays so, since the worlds that it makes from then on are
        // running.
        if (!std::exchange(has_tried_, true) ? has_worlds : !why_unready_.empty()) {
            why_unready_ = std::string("this host's worlds are not resumed yet: ") + error.what();
        }
        throw;
    }
    const std::scoped_lock lock(mutex_);
    why_unready_.clear();
}

std::vector<MatchRecord> Restart::waiting() const {
    const std::scoped_lock lock(mutex_);
    return waiting_;
}

std::string Restart::why_unready() const {
    const std::scoped_lock lock(mutex_);
    return why_unready_;
}

}  // namespace tactus::detail
