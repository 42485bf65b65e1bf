// Changes to an entity's pose and parent. `pose_of` says where entities are: in the present, or in
// one player's view.
#pragma once

#include <tactus/sim/world/rewound_world.hpp>

namespace tactus::detail {

/// Keeps the child where it is. With no parent it detaches it. False, and no change, if the child
/// has no field that `attaches()` it, the parent has no position, or the chain would be too long.
bool attach(World& world, EntityId child, EntityId parent, ParentPoses pose_of);

/// Puts an entity at a pose in the level's space, whatever it is attached to.
void place(World& world, EntityId id, const Pose& pose, ParentPoses pose_of);

/// One step of an entity that is a character, among the level and the bodies in `seen`.
void walk(World& world, const RewoundWorld& seen, EntityId id, const Character& character,
          CharacterState& state);

}  // namespace tactus::detail
