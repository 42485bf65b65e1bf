// Carries a saved world into another schema: finds each entity its slot, converts its fields, and
// rewrites every id.
#pragma once

#include <tactus/sim/schema/field_migration.hpp>
#include <tactus/sim/world/stored_world.hpp>

namespace tactus::detail {

/// The name under which a game drops the players for whom there is no longer a seat.
inline constexpr std::string_view seats_drop_name = "max_players";

class WorldMigration {
public:
    /// All four must outlive it. If the report then has a problem, the result has lost data.
    WorldMigration(const WorldSchema& from, const StoredWorld& old_world, const WorldSchema& to,
                   MigrationReport& report);

    const StoredWorld& result() const { return result_; }

    /// An id that named nothing, or an entity that was dropped, gets a slot that no world has. So
    /// it is still an id, and can never come to name an entity.
    EntityId new_id(EntityId old_id) const;

    /// None if the entity in that slot was dropped.
    EntityId successor_of(int old_slot) const { return successors_[old_slot]; }

    /// Whether the new kind with this index continues none of the old ones.
    bool is_added(std::size_t kind) const { return !sources_[kind]; }

    /// Nobody, unless there are fewer seats now.
    Seat first_removed_seat() const {
        return to_.seats < from_.seats ? seat_at(to_.seats) : Seat{};
    }

    const WorldSchema& old_schema() const { return from_; }
    const StoredWorld& old_world() const { return old_; }
    MigrationReport& report() const { return report_; }

private:
    void compare_kinds();
    void place_entities(const SavedKind& from, const SavedKind& to);
    void convert_entities(const SavedKind& from, const SavedKind& to);

    /// Whether the entity goes with a player for whom there is no longer a seat.
    bool leaves_with_owner(const StoredSlot& slot) const;

    const WorldSchema& from_;
    const StoredWorld& old_;
    const WorldSchema& to_;
    MigrationReport& report_;
    std::vector<std::optional<std::size_t>> sources_;  ///< By new kind: the old one.
    std::vector<EntityId> successors_;                 ///< By old slot.
    StoredWorld result_;
};

}  // namespace tactus::detail
