#include <tactus/sim/world/rewound_world.hpp>

namespace tactus::detail {

bool hit_test(const Ray& ray, const Hitboxes& hitboxes, Impact& impact) {
    bool nearer = false;
    for (const Hitboxes::Shape& shape : hitboxes) {
        const std::optional<Fixed> distance = hitboxes.is_turned(shape)
                                                  ? distance_to_turned(ray, hitboxes.exactly(shape))
                                                  : distance_to_shape(ray, shape);
        if (distance && *distance < impact.distance) {
            impact.distance = *distance;
            impact.part = shape.part;
            nearer = true;
        }
    }
    return nearer;
}

bool RewoundWorld::sample(const Kind& kind, int slot, std::uint8_t* stored, int depth) const {
    kind.set_to_defaults(stored);
    if (!rewind_source_.sample(slot, view_, stored)) {
        return false;
    }
    if (kind.can_attach()) [[unlikely]] {
        blend_between_parents(
            rewind_source_, kind, slot, view_,
            [&](EntityId parent) { return pose_of(parent, depth + 1); }, stored);
    }
    return true;
}

void RewoundWorld::visit_slot(const Kind& kind, int slot, Visit visit) const {
    if (view_.rejected) {
        return;
    }
    if (is_seen_in_the_present(kind)) {
        visit(world_.id_of(slot), world_.stored(slot));
        return;
    }
    alignas(EntityHeader) std::array<std::uint8_t, max_entity_bytes> stored;
    if (sample(kind, slot, stored.data(), 0)) {
        const auto then = load<EntityHeader>(stored.data());
        const EntityHeader& now = world_.header_of(slot);
        const bool unbroken = world_.is_alive(slot) && now.generation == then.generation &&
                              now.teleports == then.teleports;
        visit(unbroken ? world_.id_of(slot) : EntityId{}, stored.data());
    }
}

void RewoundWorld::each(const Pool& pool, const Ray* ray, Visit visit) const {
    const bool present = is_seen_in_the_present(*pool.kind);
    for (int block = pool.first_block; block < pool.end_block; ++block) {
        const std::uint64_t slots = present          ? world_.alive()[block]
                                    : ray != nullptr ? rewind_source_.near_ray(block, view_, *ray)
                                                     : rewind_source_.candidates(block, view_);
        for (const int index : SetBits{slots}) {
            visit_slot(*pool.kind, block * block_slots + index, visit);
        }
    }
}

void RewoundWorld::find(EntityId id, Visit visit) const {
    if (!world_.contains(id)) {
        return;
    }
    visit_slot(*world_.map().pool_of_slot(id.slot).kind, id.slot,
               [&](EntityId seen, const std::uint8_t* stored) {
                   if (seen) {
                       visit(seen, stored);
                   }
               });
}

Hitboxes RewoundWorld::hitboxes_of(const Kind& kind, const std::uint8_t* stored) const {
    if (!kind.has_pose()) [[likely]] {
        return kind.hitboxes(stored);
    }
    const std::optional<Pose> pose = compose(kind, stored, 0);
    return pose ? kind.hitboxes(stored).placed_at(*pose) : Hitboxes{};
}

Impact RewoundWorld::raycast(const Ray& ray) const {
    const Ray clear{ray.origin, ray.direction, world_.map().level().clear_distance(ray)};
    Impact impact{.distance = clear.range};
    for (const Pool& pool : world_.map().pools()) {
        if (!pool.kind->has_hitboxes()) {
            continue;
        }
        each(pool, &clear, [&](EntityId id, const std::uint8_t* stored) {
            const bool own = id && world_.header_of(id.slot).owner == seat_;
            if (!own && hit_test(clear, hitboxes_of(*pool.kind, stored), impact)) {
                impact.entity = id;
            }
        });
    }
    impact.point = ray.at(impact.distance);
    return impact;
}

}  // namespace tactus::detail
