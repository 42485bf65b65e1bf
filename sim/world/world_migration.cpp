#include <tactus/core/limits.hpp>
#include <tactus/sim/world/world_migration.hpp>

namespace tactus::detail {
namespace {

constexpr std::uint16_t slot_of_no_world = 0xffff;
static_assert(slot_of_no_world >= max_slots);

std::vector<const FieldType*> types_of_kinds(const WorldSchema& schema) {
    std::vector<const FieldType*> types;
    types.reserve(schema.kinds.size());
    for (const SavedKind& kind : schema.kinds) {
        types.push_back(&kind.layout.type);
    }
    return types;
}

std::string room_text(const SavedKind& kind) {
    return kind.per_seat > 0 ? std::to_string(kind.per_seat) + " a seat"
                             : std::to_string(kind.capacity);
}

/// The slot that stands in the new kind where this one stood in the old, if there is one.
std::optional<int> same_place(const SavedKind& from, const SavedKind& to, int slot) {
    int index = slot - from.first_slot;
    if (to.per_seat > 0) {
        if (from.per_seat == 0 || index % from.per_seat >= to.per_seat) {
            return {};
        }
        index = index / from.per_seat * to.per_seat + index % from.per_seat;
    }
    return index < to.capacity ? std::optional(to.first_slot + index) : std::nullopt;
}

}  // namespace

WorldMigration::WorldMigration(const WorldSchema& from, const StoredWorld& old_world,
                               const WorldSchema& to, MigrationReport& report)
    : from_(from),
      old_(old_world),
      to_(to),
      report_(report),
      sources_(pair_by_name(types_of_kinds(from), types_of_kinds(to))),
      successors_(old_world.slots.size()),
      result_(to) {
    compare_kinds();
    // Every entity has its new id before any field that may name it is converted.
    for (const auto pass : {&WorldMigration::place_entities, &WorldMigration::convert_entities}) {
        for (std::size_t kind = 0; kind < sources_.size(); ++kind) {
            if (sources_[kind]) {
                (this->*pass)(from.kinds[*sources_[kind]], to.kinds[kind]);
            }
        }
    }
    result_.header = old_.header;
    for (int index = 0; index < std::min(from.seats, to.seats); ++index) {
        SeatState& seat = result_.seats[index] = old_.seats[index];
        seat.avatar = new_id(seat.avatar);
        seat.watching = new_id(seat.watching);
    }
}

EntityId WorldMigration::new_id(EntityId old_id) const {
    if (old_.contains(old_id) && successors_[old_id.slot]) {
        return successors_[old_id.slot];
    }
    return old_id ? EntityId{slot_of_no_world, old_id.generation} : EntityId{};
}

bool WorldMigration::leaves_with_owner(const StoredSlot& slot) const {
    const Seat owner = slot.header.owner;
    return owner && owner.index >= to_.seats && old_.seats[owner.index].occupied;
}

void WorldMigration::compare_kinds() {
    for (std::size_t index = 0; index < sources_.size(); ++index) {
        const SavedKind& kind = to_.kinds[index];
        if (!sources_[index]) {
            report_.note(kind.name(), "added, as a new kind");
            continue;
        }
        const SavedKind& source = from_.kinds[*sources_[index]];
        if (source.name() != kind.name()) {
            report_.note(kind.name(), "renamed from " + source.name());
        }
        if (room_text(source) != room_text(kind)) {
            report_.note(kind.name(),
                         "has room for " + room_text(kind) + ", and had for " + room_text(source));
        }
    }
    for (std::size_t index = 0; index < from_.kinds.size(); ++index) {
        if (std::ranges::count(sources_, std::optional(index)) > 0) {
            continue;
        }
        const SavedKind& kind = from_.kinds[index];
        const std::size_t living =
            std::ranges::count(std::span(old_.slots).subspan(kind.first_slot, kind.capacity), true,
                               &StoredSlot::is_alive);
        if (living == 0) {
            report_.note(kind.name(), "removed; it had no entities");
        } else {
            report_.lose(kind.name(), "removed, with " + count_of(living, "entity", "entities"),
                         "declare .was = \"" + kind.name() + "\" in the kind that it became");
        }
    }
    if (is_reordered(sources_)) {
        report_.note(to_.game, "its kinds are in a new order");
    }
}

void WorldMigration::place_entities(const SavedKind& from, const SavedKind& to) {
    const auto put = [&](int old_slot, int slot, std::uint16_t generation) {
        // All wake, because the kind or the map may no longer let them doze.
        result_.slots[slot] = {
            .header = old_.slots[old_slot].header, .is_alive = true, .is_awake = true};
        result_.slots[slot].header.generation = generation;
        successors_[old_slot] = result_.id_of(slot);
    };
    std::vector<int> displaced;
    std::size_t without_room = 0;
    for (int slot = from.first_slot; slot < from.end_slot(); ++slot) {
        const StoredSlot& stored = old_.slots[slot];
        const std::optional<int> place = same_place(from, to, slot);
        if (place) {
            result_.slots[*place].header.generation = stored.header.generation;
        }
        if (!stored.is_alive || leaves_with_owner(stored)) {
            continue;
        }
        if (stored.header.owner && stored.header.owner.index >= to_.seats) {
            ++without_room;
        } else if (place) {
            put(slot, *place, stored.header.generation);
        } else {
            displaced.push_back(slot);
        }
    }

    // How far each run of slots is known to be full: one run for each seat, or one for the kind.
    const int run_slots = to.per_seat > 0 ? to.per_seat : to.capacity;
    std::vector<int> filled(to.per_seat > 0 ? to_.seats : 1);
    for (const int slot : displaced) {
        const int run = to.per_seat > 0 ? old_.slots[slot].header.owner.index : 0;
        if (run == Seat::nobody) {
            ++without_room;
            continue;
        }
        const int first = to.first_slot + run * run_slots;
        while (filled[run] < run_slots && result_.slots[first + filled[run]].is_alive) {
            ++filled[run];
        }
        if (const int place = first + filled[run]; filled[run] < run_slots) {
            put(slot, place, generation_after(result_.slots[place].header.generation));
        } else {
            ++without_room;
        }
    }
    if (without_room > 0) {
        report_.lose(to.name(),
                     "there is no room for " + count_of(without_room, "entity", "entities"),
                     to.per_seat > 0 ? "raise its per_seat or max_players"
                                     : "raise its capacity or max_players");
    }
}

void WorldMigration::convert_entities(const SavedKind& from, const SavedKind& to) {
    FieldMigration fields(from.layout, to.layout, to.name(), report_, first_removed_seat());
    for (int slot = from.first_slot; slot < from.end_slot(); ++slot) {
        if (const EntityId successor = successors_[slot]) {
            result_.slots[successor.slot].fields =
                fields.convert(old_.slots[slot].fields, [&](EntityId id) { return new_id(id); });
        }
    }
    fields.report_losses();
}

}  // namespace tactus::detail
