// Compares what a client predicted with what came about, field by field.
#pragma once

#include <tactus/profile/misprediction_log.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

/// Where findings go. Each log gets them all.
using MispredictionLogs = std::span<MispredictionLog* const>;

class WorldComparison {
public:
    /// Findings are logged under `step`.
    WorldComparison(const World& predicted, const World& actual, Step step, MispredictionLogs logs)
        : predicted_(predicted), actual_(actual), step_(step), logs_(logs) {}

    /// Logs each field for that audience in which the slot differs. If one world lacks the entity,
    /// or has teleported it, that is the one finding.
    void compare(int slot, Audience audience) const;

    /// Notes each field that the prediction has changed since `start`.
    void note_changes(int slot, const World& start) const;

private:
    const World& predicted_;
    const World& actual_;
    Step step_;
    MispredictionLogs logs_;
};

/// For a rollback, where the client runs every rule on every entity.
void compare_whole_worlds(const World& guessed, const World& corrected, Step step,
                          MispredictionLogs logs);

}  // namespace tactus::detail
