#include <map>
#include <set>

#include <tactus/sim/world/added_kinds.hpp>
#include <tactus/sim/world/world_migration.hpp>

namespace tactus::detail {
namespace {

/// The world as it would be if it began now, and its players all joined.
World fresh_world_like(const StepContext& real, FunctionRef<PlayerIdentity(Seat)> player_in) {
    const Map& map = real.world.map();
    World fresh(map);
    fresh.header() = {.step = real.world.step(), .random = real.world.header().random};
    const std::shared_ptr<void> scratch = map.game().make_scratch();
    StepOutput nowhere;
    StepContext context{fresh, real.step_input, real.rewind_source, nowhere, scratch.get()};
    map.game().start(context);
    map.game().restore(context);
    for (int index = 0; index < map.seats(); ++index) {
        if (const Seat seat = seat_at(index); real.world.seat(seat).occupied) {
            fresh.seat(seat) = {
                .team = real.world.seat(seat).team, .occupied = true, .connected = true};
            ++fresh.header().occupied_seats;
            map.game().change_seat(context, {SeatChange::Kind::join, seat, player_in(seat)});
        }
    }
    return fresh;
}

/// Returns the slots of the copies, and adds their ids to `new_ids`.
std::vector<int> copy_pool(const World& fresh, const Pool& pool, World& world,
                           std::map<EntityId, EntityId>& new_ids) {
    const int end_slot = pool.first_slot() + pool.capacity;
    std::set<Seat> owners;
    for (int slot = pool.first_slot(); slot < end_slot; ++slot) {
        if (world.is_alive(slot)) {
            owners.insert(world.header_of(slot).owner);
        }
    }
    std::vector<int> copies;
    for (int slot = pool.first_slot(); slot < end_slot; ++slot) {
        const Seat owner = fresh.header_of(slot).owner;
        if (!fresh.is_alive(slot) || owners.contains(owner)) {
            continue;
        }
        const bool is_avatar = fresh.header_of(slot).is_avatar && owner;
        if (is_avatar && world.seat(owner).eliminated) {
            continue;
        }
        const std::optional<int> copy = world.spawn(pool, owner);
        if (!copy) {
            continue;
        }
        const EntityId id = world.id_of(*copy);
        std::memcpy(world.stored(*copy), fresh.stored(slot), pool.stride);
        EntityHeader& header = world.header_of(*copy);
        header.generation = id.generation;
        header.is_avatar = is_avatar && !world.contains(world.seat(owner).avatar);
        if (header.is_avatar) {
            world.seat(owner).avatar = id;
        }
        new_ids[fresh.id_of(slot)] = id;
        copies.push_back(*copy);
    }
    return copies;
}

/// The pool's entities by owner. None for an owner who has several.
std::map<Seat, EntityId> sole_entities(const World& world, const Pool& pool) {
    std::map<Seat, EntityId> found;
    for (int slot = pool.first_slot(); slot < pool.first_slot() + pool.capacity; ++slot) {
        if (world.is_alive(slot)) {
            const auto [entry, is_first] =
                found.emplace(world.header_of(slot).owner, world.id_of(slot));
            entry->second = is_first ? entry->second : EntityId{};
        }
    }
    return found;
}

/// For the fresh world's entities, those that stand for them in the real one: an avatar, or an
/// owner's only entity of its kind.
std::map<EntityId, EntityId> counterparts(const World& fresh, const World& world) {
    std::map<EntityId, EntityId> found;
    for (int index = 0; index < world.map().seats(); ++index) {
        if (const EntityId avatar = fresh.seat(seat_at(index)).avatar) {
            found.emplace(avatar, world.seat(seat_at(index)).avatar);
        }
    }
    for (const Pool& pool : world.map().pools()) {
        std::map<Seat, EntityId> real = sole_entities(world, pool);
        for (const auto& [owner, id] : sole_entities(fresh, pool)) {
            if (id && real[owner]) {
                found.emplace(id, real[owner]);
            }
        }
    }
    return found;
}

/// Calls `visit` with the offset of each id in the entity.
void each_id_field(const World& world, int slot, FunctionRef<void(std::size_t)> visit) {
    for (const LeafField& leaf : world.map().pool_of_slot(slot).kind->layout().leaves) {
        if (leaf.value_type == ValueType::entity) {
            visit(leaf.offset);
        }
    }
}

}  // namespace

void populate_added_kinds(const StepContext& context, const WorldMigration& migration,
                          FunctionRef<PlayerIdentity(Seat)> player_in) {
    World& world = context.world;
    std::vector<const Pool*> added;
    for (std::size_t kind = 0; kind < world.map().pools().size(); ++kind) {
        if (migration.is_added(kind)) {
            added.push_back(&world.map().pools()[kind]);
        }
    }
    if (added.empty()) {
        return;
    }
    const World fresh = fresh_world_like(context, player_in);
    std::map<EntityId, EntityId> new_ids;
    std::vector<int> all_copies;
    for (const Pool* pool : added) {
        const std::vector<int> copies = copy_pool(fresh, *pool, world, new_ids);
        all_copies.insert(all_copies.end(), copies.begin(), copies.end());
        if (!copies.empty()) {
            migration.report().note(pool->kind->layout().name,
                                    "given " + count_of(copies.size(), "entity", "entities") +
                                        ", as start() and join() spawn them");
        }
    }
    std::map<EntityId, EntityId> others = counterparts(fresh, world);
    std::erase_if(others, [&](const auto& pair) { return new_ids.contains(pair.first); });
    new_ids.insert(others.begin(), others.end());
    // Any other id names an entity of the fresh world only, and becomes none.
    for (const int slot : all_copies) {
        each_id_field(world, slot, [&](std::size_t offset) {
            std::uint8_t* at = world.stored(slot) + offset;
            store(at, new_ids[load<EntityId>(at)]);
        });
    }
    // What was there before gets the ids of added kinds that `start` and `join` would give it.
    const auto pool_of = [&](EntityId id) { return &world.map().pool_of_slot(id.slot); };
    for (const auto& pair : others) {
        if (!world.contains(pair.second) || pool_of(pair.first) != pool_of(pair.second)) {
            continue;
        }
        each_id_field(world, pair.second.slot, [&](std::size_t offset) {
            const auto link = load<EntityId>(fresh.stored(pair.first.slot) + offset);
            std::uint8_t* at = world.stored(pair.second.slot) + offset;
            if (!load<EntityId>(at) && fresh.contains(link) &&
                std::ranges::count(added, pool_of(link)) > 0) {
                store(at, new_ids[link]);
            }
        });
    }
}

}  // namespace tactus::detail
