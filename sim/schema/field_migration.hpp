// Carries packed values from a struct as it was saved to the struct as it is now, by name.
#pragma once

#include <tactus/core/ids.hpp>
#include <tactus/sim/schema/migration_report.hpp>
#include <tactus/sim/schema/saved_layout.hpp>

namespace tactus::detail {

/// Gives the id that a saved id has become.
using IdRewriter = FunctionRef<EntityId(EntityId)>;

/// For each new type, the index of the old one that it continues, if any. A former name counts
/// only where the present one is not there to be had, so a rename may stay declared for good.
std::vector<std::optional<std::size_t>> pair_by_name(std::span<const FieldType* const> old_types,
                                                     std::span<const FieldType* const> new_types);

/// Whether the things that both sides have are in another order.
bool is_reordered(std::span<const std::optional<std::size_t>> sources);

class FieldMigration {
public:
    /// Notes how the declarations differ. The layouts and the report must outlive it. The seats
    /// from `first_removed` up are gone.
    FieldMigration(const SavedLayout& from, const SavedLayout& to, const std::string& name,
                   MigrationReport& report, Seat first_removed = {});

    /// What does not fit is clamped, cut or left at its default, and counted.
    Packed convert(const Packed& value, IdRewriter new_id);

    /// Tells the report what has been counted.
    void report_losses() const { report_losses(root_); }

private:
    struct Node {
        const FieldType* from = nullptr;
        const FieldType* to = nullptr;  ///< Null if the field is removed.
        std::string path{};
        std::vector<Node> parts{};
        std::size_t losses = 0;
        std::string first_loss{};
    };

    /// One value on its way.
    struct Place {
        const std::uint8_t* from;
        const std::uint8_t* old_default;
        std::uint8_t* to;

        Place inside(std::size_t from_offset, std::size_t to_offset) const {
            return {from + from_offset, old_default + from_offset, to + to_offset};
        }
    };

    Node plan(const FieldType& from, const FieldType& to, const std::string& path);
    void plan_members(Node& node);
    void report_losses(const Node& node) const;

    void carry(Node& node, Place place, IdRewriter new_id);
    static void carry_number(Node& node, Place place);
    void clear_removed_seat(Node& node, Place place) const;
    void carry_elements(Node& node, Place place, IdRewriter new_id);

    const SavedLayout& from_;
    const SavedLayout& to_;
    MigrationReport& report_;
    Seat first_removed_;
    Node root_;
};

}  // namespace tactus::detail
