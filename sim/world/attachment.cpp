#include <tactus/sim/world/attachment.hpp>

namespace tactus::detail {
namespace {

/// Null unless the entity has a position that the engine may write.
const Kind* movable_kind(const World& world, EntityId id) {
    const Kind* kind = world.contains(id) ? world.map().pool_of_slot(id.slot).kind : nullptr;
    return kind != nullptr && kind->sent_place().position ? kind : nullptr;
}

bool would_be_too_deep(const World& world, EntityId child, EntityId parent) {
    for (int depth = 1; world.contains(parent); ++depth) {
        if (parent == child || depth > max_attachment_depth) {
            return true;
        }
        parent = world.map().pool_of_slot(parent.slot).kind->parent(world.stored(parent.slot));
    }
    return false;
}

}  // namespace

bool attach(World& world, EntityId child, EntityId parent, ParentPoses pose_of) {
    const Kind* kind = movable_kind(world, child);
    if (kind == nullptr || !kind->can_attach() ||
        (parent && (!world.position_of(parent) || would_be_too_deep(world, child, parent)))) {
        return false;
    }
    std::uint8_t* stored = world.stored(child.slot);
    if (kind->parent(stored) != parent) {
        const Pose pose =
            pose_of(kind->parent(stored)).value_or(Pose{}).to_world(kind->pose(stored));
        kind->set_parent(stored, parent);
        place(world, child, pose, pose_of);
    }
    return true;
}

void place(World& world, EntityId id, const Pose& pose, ParentPoses pose_of) {
    if (const Kind* kind = movable_kind(world, id)) {
        std::uint8_t* stored = world.stored(id.slot);
        kind->set_pose(stored, pose_of(kind->parent(stored)).value_or(Pose{}).to_local(pose));
    }
}

void walk(World& world, const RewoundWorld& seen, EntityId id, const Character& character,
          CharacterState& state) {
    const Kind* kind = movable_kind(world, id);
    if (kind == nullptr) {
        return;
    }
    const Level& level = world.map().level();
    std::uint8_t* stored = world.stored(id.slot);
    const EntityId parent = kind->parent(stored);
    const Pose frame = seen.pose_of(parent).value_or(Pose{});
    const Vec3 start = frame.to_world(kind->position(stored));

    // The carrier has moved it since the last step, but must not have moved it through a wall.
    state.carrier = state.carrier == parent ? parent : EntityId{};
    const Vec3 feet = state.carrier && state.carried_from != start
                          ? carry(level, character, state.is_crouched, state.carried_from, start)
                          : start;

    const Fixed dt = Fixed{1} / world.map().rate().per_second;
    const Fixed reach = length(state.velocity) * dt + character.height + character.step_height + 1;
    List<Blocker, max_blockers> blockers;
    seen.each_blocker(id, feet, reach,
                      [&](const Blocker& blocker) { blockers.push_back(blocker); });
    const Walked walked =
        walk_among(level, {blockers.begin(), blockers.end()}, character, feet, state, dt);

    // By the change alone, so that rounding does not move a character that stands still.
    kind->set_position(stored,
                       kind->position(stored) + frame.rotation.inverse() * (walked.feet - start));
    attach(world, id, world.contains(walked.carrier) ? walked.carrier : EntityId{},
           [&](EntityId other) { return seen.pose_of(other); });
    state.carrier = kind->parent(stored);
    state.carried_from = state.carrier ? walked.feet : Vec3{};
}

}  // namespace tactus::detail
