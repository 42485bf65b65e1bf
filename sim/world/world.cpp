#include <tactus/core/limits.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

World::World(const Map& map)
    : map_(&map),
      alive_offset_(sizeof(WorldHeader) + (map.seats() * sizeof(SeatState) + 7) / 8 * 8),
      awake_offset_(alive_offset_ + map.blocks() * sizeof(std::uint64_t)),
      dozing_offset_(awake_offset_ + map.blocks() * sizeof(std::uint64_t)),
      entities_offset_(dozing_offset_ + map.blocks() * sizeof(std::uint64_t)),
      bytes_(entities_offset_ + map.entity_bytes()) {}

std::optional<int> World::free_slot(const Pool& pool, Seat owner) const {
    const int per_seat = pool.kind->declaration().per_seat;
    if (per_seat == 0) {
        for (int block = pool.first_block; block < pool.end_block; ++block) {
            if (const std::uint64_t free = map_->usable_slots(block) & ~alive()[block]; free != 0) {
                return block * block_slots + std::countr_zero(free);
            }
        }
        return {};
    }
    // The search starts from the step, so that a client mostly picks the server's slot even when
    // it is wrong about which older ones are gone.
    for (int tried = 0; tried < per_seat && owner; ++tried) {
        const auto index = static_cast<int>((step().number + tried) % per_seat);
        if (const int slot = pool.first_slot() + owner.index * per_seat + index; !is_alive(slot)) {
            return slot;
        }
    }
    return {};
}

std::optional<int> World::spawn(const Pool& pool, Seat owner, bool is_prediction) {
    if (owner && owner.index >= map_->seats()) {
        return {};
    }
    const std::optional<int> slot = free_slot(pool, owner);
    if (!slot) {
        return {};
    }
    // A client may never have seen the slot's last entity, so a generation that it must predict
    // comes from the step. What its own last replay left in the slot does not count.
    const std::uint16_t last = is_prediction ? 0 : header_of(*slot).generation;
    std::uint16_t generation = generation_after(step().number);
    if (pool.kind->declaration().per_seat == 0 || generation == last) {
        generation = generation_after(last);
    }
    pool.kind->set_to_defaults(stored(*slot));
    header_of(*slot) = {
        .generation = generation, .owner = owner, .team = owner ? seat(owner).team : Team{}};
    set_presence(*slot, true, true);
    return slot;
}

std::optional<Pose> World::pose_of(EntityId id, int depth) const {
    const Kind* kind = contains(id) ? map_->pool_of_slot(id.slot).kind : nullptr;
    if (kind == nullptr || !kind->has_position() || depth > max_attachment_depth) {
        return {};
    }
    const Pose own = kind->pose(stored(id.slot));
    const std::optional<Pose> parent = pose_of(kind->parent(stored(id.slot)), depth + 1);
    return parent ? parent->to_world(own) : own;
}

Vec3 World::position_through_parent(const Kind& kind, const std::uint8_t* entity) const {
    const std::optional<Pose> parent = pose_of(kind.parent(entity), 1);
    return parent ? parent->to_world(kind.position(entity)) : kind.position(entity);
}

Hitboxes World::hitboxes_of(int slot) const {
    const Kind& kind = *map_->pool_of_slot(slot).kind;
    const Hitboxes own = kind.hitboxes(stored(slot));
    return kind.has_pose() ? own.placed_at(pose_of(id_of(slot)).value_or(Pose{})) : own;
}

void World::destroy(int slot) {
    for (int block = 0; map_->game().has_attachments && block < map_->blocks(); ++block) {
        const Kind& kind = *map_->pool_of_block(block).kind;
        for (const int index : SetBits{kind.can_attach() ? alive()[block] : 0}) {
            if (const int child = block * block_slots + index;
                kind.parent(stored(child)) == id_of(slot)) {
                kind.set_pose(stored(child), pose_of(id_of(child)).value_or(Pose{}));
                kind.set_parent(stored(child), {});
            }
        }
    }
    set_presence(slot, false, false);
}

void World::destroy_owned_by(Seat owner) {
    each_slot(alive(), [&](int slot) {
        if (header_of(slot).owner == owner) {
            destroy(slot);
        }
    });
}

void World::set_presence(int slot, bool is_alive, bool is_awake) {
    const auto set = [&](std::size_t offset, bool value) {
        std::uint64_t& mask = at<std::uint64_t>(offset)[slot / block_slots];
        const std::uint64_t bit = bit_at(slot % block_slots);
        mask = value ? mask | bit : mask & ~bit;
    };
    set(alive_offset_, is_alive);
    set(awake_offset_, is_awake);
    set(dozing_offset_, false);
}

void World::mirror(const World& other) {
    std::memcpy(bytes_.data(), other.bytes_.data(), entities_offset_);
    for (int block = 0; block < map_->blocks(); ++block) {
        if (const std::uint64_t living = alive()[block]; living != 0) {
            const int first = std::countr_zero(living);
            const int slot = block * block_slots + first;
            const auto count = static_cast<std::size_t>(std::bit_width(living >> first));
            std::memcpy(stored(slot), other.stored(slot),
                        count * map_->pool_of_block(block).stride);
        }
    }
}

std::uint64_t World::hash() const {
    Hasher hasher;
    hasher.add(step().number);
    hasher.add(header().random.state);
    hasher.add(int{header().closed} << 1 | int{header().finished});
    for (int index = 0; index < map_->seats(); ++index) {
        const SeatState& state = seat(seat_at(index));
        hasher.add(std::bit_cast<std::uint32_t>(state.avatar));
        hasher.add(std::bit_cast<std::uint32_t>(state.watching));
        hasher.add(int{state.is_bot} << 11 | state.team << 3 | int{state.eliminated} << 2 |
                   int{state.occupied} << 1 | int{state.connected});
    }
    each_slot(alive(), [&](int slot) {
        hasher.add(slot << 1 | int{is_dozing(slot)});
        for (const LeafField& leaf : map_->pool_of_slot(slot).kind->layout().leaves) {
            hasher.add(load_scalar(leaf.scalar, stored(slot) + leaf.offset));
        }
    });
    return hasher.value();
}

}  // namespace tactus::detail
