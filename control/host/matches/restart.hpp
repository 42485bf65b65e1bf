// A lone host's recovery: at its start it resumes the worlds that it was running, and afterwards
// those that had to wait, or that an operator has restored or imported.
#pragma once

#include <map>
#include <mutex>
#include <span>

#include <tactus/control/host/matches/ownership_audit.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_folder.hpp>
#include <tactus/control/storage/checkpoints/crash_record.hpp>

namespace tactus::detail {

/// For one thread at a time, but any may call `why_unready` and `waiting`. It lets through what the
/// database and the shards throw, and is safe to call again after that.
class Restart {
public:
    Restart(const MatchRegistry& registry, MatchStarter& starter, OwnershipAudit& audit,
            CheckpointFolder& folder, std::filesystem::path crash_folder, WorldCopies& copies,
            HistoryWriter& writer, const HostedMaps& maps, ControlCounters& counters,
            const HostLease& self)
        : registry_(registry),
          starter_(starter),
          audit_(audit),
          folder_(folder),
          crash_folder_(std::move(crash_folder)),
          copies_(copies),
          history_(copies.history()),
          writer_(writer),
          maps_(maps),
          counters_(counters),
          self_(self) {}

    /// Resumes the worlds, and marks the other matches of the last process as crashed. If a
    /// checkpoint file needs another program, map or setting, it is left as it is, and named in an
    /// InputError.
    void resume_after_start();

    /// Empty unless the data folder has worlds, and `resume_after_start` has failed to resume them.
    std::string why_unready() const;

    /// False if no map is persistent and nothing is left of one that was, so there is nothing to
    /// look for.
    bool may_have_worlds() const;

    /// Tries the worlds that are not running.
    void resume_waiting();

    /// Those that `resume_waiting` last found. Some may be running by now.
    std::vector<MatchRecord> waiting() const;

    /// Removes the last checkpoints of matches whose results have reached the database.
    void clear_finished();

private:
    void resume_everything();
    /// For each checkpoint file whose world is not running. One InputError names all that fail.
    void for_each_file(FunctionRef<void(MatchId)> act);
    Save save_of(MatchId id);
    MatchRecord row_for(MatchId id);
    /// Throws a std::runtime_error that says why not.
    void resume(const MatchRecord& world, std::span<const PastCrash> crashes);
    bool has_second_chance(const MatchRecord& world);
    void set_aside_if_corrupt(MatchId id);
    void leave_waiting(MatchId id, const std::string& reason);

    const MatchRegistry& registry_;
    MatchStarter& starter_;
    OwnershipAudit& audit_;
    CheckpointFolder& folder_;
    std::filesystem::path crash_folder_;
    WorldCopies& copies_;
    HistoryStore& history_;
    HistoryWriter& writer_;
    const HostedMaps& maps_;
    ControlCounters& counters_;
    const HostLease& self_;

    /// By world and epoch. Each try costs a restore, so a world that failed is left for a while.
    std::map<std::pair<MatchId, std::uint32_t>, Instant> retry_at_;

    mutable std::mutex mutex_;
    bool has_tried_ = false;
    std::string why_unready_;
    std::vector<MatchRecord> waiting_;
};

}  // namespace tactus::detail
