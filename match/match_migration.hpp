// Rewrites a persistent match's checkpoint for another build or other sizes. The result is an
// ordinary checkpoint, so it is restored as any other is.
#pragma once

#include <tactus/match/stored_match.hpp>
#include <tactus/sim/world/world_migration.hpp>

namespace tactus::detail {

class MatchMigration {
public:
    /// Both must outlive it. The result is of use only if the report has no problem.
    MatchMigration(const StoredMatch& old_match, const Map& map);
    MatchMigration(const MatchMigration&) = delete;
    MatchMigration& operator=(const MatchMigration&) = delete;

    const StoredMatch& result() const { return result_; }
    const WorldMigration& world() const { return *world_; }
    MigrationReport& report() { return report_; }

private:
    void compare_builds();
    void carry_seats();
    void carry_instructions();

    /// Converts encoded structs of one type in place.
    void convert(const SavedLayout& from, const SavedLayout& to, const std::string& name,
                 Precision precision, std::span<std::vector<std::uint8_t>* const> values);

    const StoredMatch& old_;
    MigrationReport report_;
    StoredMatch result_;
    std::optional<WorldMigration> world_;
};

}  // namespace tactus::detail
