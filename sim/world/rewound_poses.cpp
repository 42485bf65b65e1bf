// Where entities are in one player's view, through their parents.
#include <tactus/sim/world/rewound_world.hpp>

namespace tactus::detail {
namespace {

/// How far an entity may be from its place in the snapshot that is showing, in metres.
constexpr Fixed most_motion_in_a_view = 3;

struct alignas(EntityHeader) EntityRoom {
    std::array<std::uint8_t, max_entity_bytes> bytes;
};

}  // namespace

void blend_between_parents(const RewindSource& source, const Kind& kind, int slot, const View& view,
                           ParentPoses pose_of, std::uint8_t* stored) {
    const std::optional<RewindSource::Place> first = source.place_at(slot, view.from);
    const std::optional<RewindSource::Place> last = source.place_at(slot, view.to);
    if (!first || !last || first->parent == last->parent) {
        return;
    }
    std::array<EntityHeader, 2> headers;
    std::array<Pose, 2> ends;
    for (const int end : {0, 1}) {
        EntityRoom room;
        kind.set_to_defaults(room.bytes.data());
        source.sample(slot, View::of(end == 0 ? view.from : view.to), room.bytes.data());
        headers[end] = load<EntityHeader>(room.bytes.data());
        ends[end] = pose_of(kind.parent(room.bytes.data()))
                        .value_or(Pose{})
                        .to_world(kind.pose(room.bytes.data()));
    }
    if (headers[0].generation == headers[1].generation &&
        headers[0].teleports == headers[1].teleports) {
        const Fixed share = Fixed{std::min<int>(view.fraction, fraction_parts)} / fraction_parts;
        const Pose parent = pose_of(kind.parent(stored)).value_or(Pose{});
        kind.set_pose(stored, parent.to_local(blend(ends[0], ends[1], share)));
    }
}

bool RewoundWorld::is_predicted(const Kind& kind, int slot) const {
    return is_seen_in_the_present(kind) ||
           (kind.declaration().predicted == Predicted::by_owner && seat_ && world_.is_alive(slot) &&
            world_.header_of(slot).owner == seat_);
}

std::optional<Pose> RewoundWorld::compose(const Kind& kind, const std::uint8_t* stored,
                                          int depth) const {
    if (!kind.parent(stored)) {
        return kind.pose(stored);
    }
    const std::optional<Pose> parent = pose_of(kind.parent(stored), depth + 1);
    return parent ? std::optional(parent->to_world(kind.pose(stored))) : std::nullopt;
}

std::optional<Pose> RewoundWorld::pose_of(EntityId id, int depth) const {
    if (!id || id.slot >= world_.map().blocks() * block_slots || depth > max_attachment_depth ||
        (world_.map().usable_slots(id.slot / block_slots) & bit_at(id.slot % block_slots)) == 0) {
        return {};
    }
    const Kind& kind = *world_.map().pool_of_slot(id.slot).kind;
    if (!kind.has_position()) {
        return {};
    }
    EntityRoom room;
    if (kind.rewound_place().position && !is_predicted(kind, id.slot) &&
        sample(kind, id.slot, room.bytes.data(), depth) &&
        load<EntityHeader>(room.bytes.data()).generation == id.generation) {
        return compose(kind, room.bytes.data(), depth);
    }
    return world_.contains(id) ? compose(kind, world_.stored(id.slot), depth) : std::nullopt;
}

/// A rider is within its own distance from its parent, however that is turned.
bool RewoundWorld::may_be_near(const Kind& kind, int slot, Vec3 place, Fixed distance,
                               int depth) const {
    const std::optional<RewindSource::Place> own =
        is_predicted(kind, slot) ? RewindSource::Place{kind.position(world_.stored(slot)),
                                                       kind.parent(world_.stored(slot))}
                                 : rewind_source_.place_at(slot, view_.shown());
    if (!own || !own->parent) {
        return own && abs(own->position.x - place.x) <= distance &&
               abs(own->position.z - place.z) <= distance;
    }
    const Kind* parent =
        world_.contains(own->parent) ? world_.map().pool_of_slot(own->parent.slot).kind : nullptr;
    const Vec3 offset = own->position;
    return parent == nullptr || !parent->rewound_place().position ||
           depth == max_attachment_depth ||
           may_be_near(*parent, own->parent.slot, place,
                       distance + abs(offset.x) + abs(offset.y) + abs(offset.z), depth + 1);
}

void RewoundWorld::each_blocker(EntityId walker, Vec3 place, Fixed distance,
                                FunctionRef<void(const Blocker&)> visit) const {
    const Box region = Box::around(place, {distance, distance, distance});
    const auto add = [&](const Kind& kind, int slot, const std::uint8_t* stored) {
        const EntityId id{static_cast<std::uint16_t>(slot), load<EntityHeader>(stored).generation};
        if (id == walker || kind.parent(stored) == walker) {
            return;
        }
        const Hitboxes hitboxes = hitboxes_of(kind, stored);
        for (const Hitboxes::Shape& shape : hitboxes) {
            if (meets(shape.bounds, region)) {
                visit({hitboxes.exactly(shape), shape.bounds, id, kind.declaration().carries});
            }
        }
    };
    for (int block = 0; block < world_.map().blocks(); ++block) {
        const Kind& kind = *world_.map().pool_of_block(block).kind;
        if (!kind.blocks()) {
            continue;
        }
        const Fixed reach = distance + kind.declaration().reach + most_motion_in_a_view;
        for (const int index :
             SetBits{rewind_source_.candidates(block, view_) | world_.alive()[block]}) {
            const int slot = block * block_slots + index;
            if (slot == walker.slot || !may_be_near(kind, slot, place, reach, 0)) {
                continue;
            }
            EntityRoom room;
            if (is_predicted(kind, slot) ? world_.is_alive(slot)
                                         : sample(kind, slot, room.bytes.data(), 0)) {
                add(kind, slot, is_predicted(kind, slot) ? world_.stored(slot) : room.bytes.data());
            }
        }
    }
}

}  // namespace tactus::detail
