// Keeps a build whose `migrate` hook crashes from killing one host after another.
#pragma once

#include <tactus/control/storage/worlds/world_copies.hpp>

namespace tactus::detail {

/// Counted in the database while it lasts, so one that its process does not survive stays counted.
class MigrationAttempt {
public:
    /// Throws an UnfitCheckpoint if two attempts to bring the world to that build have never ended.
    MigrationAttempt(HistoryStore& history, MatchId world, std::uint64_t build);
    MigrationAttempt(const MigrationAttempt&) = delete;
    ~MigrationAttempt();

private:
    HistoryStore& history_;
    MatchId world_;
    std::uint64_t build_;
};

}  // namespace tactus::detail
