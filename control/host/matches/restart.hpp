// A lone host's first task: resuming the matches that it was running when it last stopped.
#pragma once

#include <tactus/control/host/matches/ownership_audit.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_folder.hpp>
#include <tactus/control/storage/checkpoints/crash_record.hpp>

namespace tactus::detail {

class Restart {
public:
    Restart(const MatchRegistry& registry, MatchStarter& starter, OwnershipAudit& audit,
            CheckpointFolder& folder, HistoryStore& history, HistoryWriter& writer,
            const HostedMaps& maps, ControlCounters& counters, const HostLease& self)
        : registry_(registry),
          starter_(starter),
          audit_(audit),
          folder_(folder),
          history_(history),
          writer_(writer),
          maps_(maps),
          counters_(counters),
          self_(self) {}

    /// Resumes each match that has a checkpoint and is not quarantined, and marks the rest as
    /// crashed. A corrupt checkpoint is kept under another name. One that another program, map or
    /// setting might restore is left as it is, and named in an InputError. It is safe to repeat
    /// after it has thrown.
    void resume_matches(std::span<const PastCrash> crashes);

    /// Removes the last checkpoints of matches whose results have reached the database.
    void clear_finished();

private:
    MatchRecord row_for(MatchId id);
    void restore_or_give_up(MatchId id, bool is_quarantined);

    const MatchRegistry& registry_;
    MatchStarter& starter_;
    OwnershipAudit& audit_;
    CheckpointFolder& folder_;
    HistoryStore& history_;
    HistoryWriter& writer_;
    const HostedMaps& maps_;
    ControlCounters& counters_;
    const HostLease& self_;
};

}  // namespace tactus::detail
