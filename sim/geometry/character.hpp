// A character controller: an upright capsule that walks on slopes, climbs steps, crouches, and
// slides along what stops it. Every move is swept, so it passes through nothing at any speed.
#pragma once

#include <tactus/core/ids.hpp>
#include <tactus/sim/geometry/level.hpp>

namespace tactus3d {

/// What never changes about a character, in metres.
struct Character {
    Fixed radius = 0.4;
    Fixed height = 1.8;
    Fixed crouched_height = 1.2;
    Fixed step_height = 0.4;  ///< It walks up this, and keeps to the ground on the way down.
    Angle steepest = Angle::degrees(46);  ///< It slides down anything steeper.

    constexpr Capsule at(Vec3 feet, bool is_crouched = false) const {
        return Capsule::standing_at(feet, radius, is_crouched ? crouched_height : height);
    }
};

/// What a character keeps from step to step. It is a field of its entity.
struct CharacterState {
    /// The game sets it, with gravity and jumps, and a walk takes away what is blocked. On a
    /// carrier it is on top of the carrier's own.
    Vec3 velocity;
    bool is_grounded = false;
    bool wants_to_crouch = false;  ///< The game sets it.
    bool is_crouched = false;      ///< It stays so until there is room to stand.

    // Where the last walk ended, if that was on a carrier.
    tactus::EntityId carrier{};
    Vec3 carried_from{};

    static void describe(auto& fields) {
        fields.add("velocity", &CharacterState::velocity);
        fields.add("is_grounded", &CharacterState::is_grounded);
        fields.add("wants_to_crouch", &CharacterState::wants_to_crouch);
        fields.add("is_crouched", &CharacterState::is_crouched);
        fields.add("carrier", &CharacterState::carrier);
        fields.add("carried_from", &CharacterState::carried_from);
    }
};

}  // namespace tactus3d

namespace tactus::detail {

/// One shape of an entity that is in a character's way.
struct Blocker {
    Hitboxes::Turned shape;
    Box bounds;
    EntityId entity;
    bool carries = false;
};

struct Walked {
    Vec3 feet;
    EntityId carrier;  ///< What it stands on; or in the air, its last carrier if that is below it.
};

Walked walk_among(const Level& level, std::span<const Blocker> blockers, const Character& character,
                  Vec3 feet, CharacterState& state, Fixed dt);

/// Where a character gets to that a carrier takes from one place toward another.
Vec3 carry(const Level& level, const Character& character, bool is_crouched, Vec3 from, Vec3 to);

}  // namespace tactus::detail
