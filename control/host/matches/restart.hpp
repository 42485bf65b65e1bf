// A lone host's first task: seeing to the matches that it was running when it last stopped.
#pragma once

#include <tactus/control/host/matches/match_lifecycle.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_folder.hpp>
#include <tactus/control/storage/checkpoints/crash_record.hpp>

namespace tactus::detail {

/// Resumes each that has a checkpoint and is not quarantined, and marks the rest as crashed. A
/// corrupt checkpoint is kept under another name. One that another program, map or setting might
/// restore is left as it is, and named in an InputError. It is safe to repeat after it has thrown.
void pick_up_after_restart(const MatchLifecycle::Parts& parts, MatchLifecycle& lifecycle,
                           CheckpointFolder& folder, std::span<const PastCrash> crashes);

/// Removes the last checkpoints of matches whose results have reached the database.
void clear_finished(const MatchLifecycle::Parts& parts, CheckpointFolder& folder);

}  // namespace tactus::detail
