// Lag compensation: the world as one player saw it.
#pragma once

#include <tactus/core/function_ref.hpp>
#include <tactus/sim/geometry/character.hpp>
#include <tactus/sim/world/step_input.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus {

/// What a ray met first.
struct Impact {
    /// None for a wall or a miss. Also none if the entity has since been destroyed or teleported:
    /// it still stops the ray, but a respawned player is not hurt where they died.
    EntityId entity;
    std::uint8_t part = 0;
    Fixed distance;  ///< The ray's range if it met nothing.
    Vec3 point;
};

}  // namespace tactus

namespace tactus::detail {

/// Earlier states of entities: the server's rewind buffer, or the snapshots that a client keeps.
class RewindSource {
public:
    virtual ~RewindSource() = default;

    /// The slots of a block that may have had an entity in the view.
    virtual std::uint64_t candidates(int block, const View& view) const = 0;

    /// The candidates that the ray may hit.
    virtual std::uint64_t near_ray(int block, const View& view, const Ray& /*ray*/) const {
        return candidates(block, view);
    }

    /// Writes the entity's generation, teleports and rewound fields over `stored`. False if the
    /// slot was empty in the view.
    virtual bool sample(int slot, const View& view, std::uint8_t* stored) const = 0;

    struct Place {
        Vec3 position;
        EntityId parent;

        /// From a row, of which `code_at` gives each column's code.
        static Place in(const Kind::PlaceColumns& where, Columns columns, auto code_at) {
            const auto along = [&](std::size_t column) {
                return Fixed::from_raw(std::int64_t{code_at(column)} << columns[column].shift());
            };
            const std::size_t first = where.position.value_or(0);
            return {{along(first), along(first + 1), along(first + 2)},
                    where.parent ? std::bit_cast<EntityId>(code_at(*where.parent)) : EntityId{}};
        }
    };

    /// A quick look, for a kind whose position is rewound. None if the slot was empty.
    virtual std::optional<Place> place_at(int slot, Step step) const = 0;
};

/// Gives a parent's pose as some viewer has it.
using ParentPoses = FunctionRef<std::optional<Pose>(EntityId)>;

/// Call it after `sample`, for a kind that can attach. If the entity changed its parent within the
/// view, its pose is blended in the level's space, so that it does not jump.
void blend_between_parents(const RewindSource& source, const Kind& kind, int slot, const View& view,
                           ParentPoses pose_of, std::uint8_t* stored);

/// Shortens `impact` to the nearest of an entity's hitboxes. True if one was nearer.
bool hit_test(const Ray& ray, const Hitboxes& hitboxes, Impact& impact);

/// What every client predicts is drawn in the present, so there is nothing to rewind.
inline bool is_seen_in_the_present(const Kind& kind) {
    return kind.declaration().predicted == Predicted::by_everyone || kind.rewound().empty();
}

/// One player's view of the world, on either side of the connection.
class RewoundWorld {
public:
    using Visit = FunctionRef<void(EntityId id, const std::uint8_t* stored)>;

    RewoundWorld(const World& world, const RewindSource& rewind_source, Seat seat, const View& view)
        : world_(world), rewind_source_(rewind_source), seat_(seat), view_(view) {}

    /// Visits the entities of a kind as they were seen. The id is as in Impact.
    void each(const Pool& pool, Visit visit) const { each(pool, nullptr, visit); }

    /// Visits one entity, if it was seen and has not been destroyed or teleported since.
    void find(EntityId id, Visit visit) const;

    /// Casts a ray against the level's solids and all hitboxes but those of the player's own
    /// entities.
    Impact raycast(const Ray& ray) const;

    /// In the level's space, as on the player's screen: what they predict is in the present, the
    /// rest is in their view, and each is composed with its parent by the same rule.
    std::optional<Pose> pose_of(EntityId id, int depth = 0) const;

    /// The hitboxes of a stored entity that `each` gave, in the level's space.
    Hitboxes hitboxes_of(const Kind& kind, const std::uint8_t* stored) const;

    /// The shapes that could stop `walker` within that distance of a place.
    void each_blocker(EntityId walker, Vec3 place, Fixed distance,
                      FunctionRef<void(const Blocker&)> visit) const;

private:
    bool is_predicted(const Kind& kind, int slot) const;
    bool sample(const Kind& kind, int slot, std::uint8_t* stored, int depth) const;
    std::optional<Pose> compose(const Kind& kind, const std::uint8_t* stored, int depth) const;
    bool may_be_near(const Kind& kind, int slot, Vec3 place, Fixed distance, int depth) const;

    /// With a ray, it may leave out entities that are far from the ray.
    void each(const Pool& pool, const Ray* ray, Visit visit) const;
    void visit_slot(const Kind& kind, int slot, Visit visit) const;

    const World& world_;
    const RewindSource& rewind_source_;
    Seat seat_;
    View view_;
};

}  // namespace tactus::detail
