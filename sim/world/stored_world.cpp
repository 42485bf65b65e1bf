#include <tactus/sim/world/saved_world.hpp>
#include <tactus/sim/world/stored_world.hpp>

namespace tactus::detail {
namespace {

constexpr std::array slot_masks{&StoredSlot::is_alive, &StoredSlot::is_awake,
                                &StoredSlot::is_dozing};

std::vector<int> dimensions_of(const WorldSchema& schema) {
    std::vector<int> dimensions{schema.steps_per_second, schema.seats};
    for (const SavedKind& kind : schema.kinds) {
        dimensions.push_back(kind.capacity);
    }
    return dimensions;
}

/// Calls `visit(kind, slots)` with the usable slots of each block.
template <class Slot, class Visit>
void each_stored_block(const WorldSchema& schema, std::span<Slot> slots, Visit visit) {
    for (const SavedKind& kind : schema.kinds) {
        for (int first = kind.first_slot; first < kind.end_slot(); first += block_slots) {
            visit(kind, slots.subspan(first, std::min(block_slots, kind.end_slot() - first)));
        }
    }
}

void read_slot(const SavedKind& kind, int seats, ByteReader& in, StoredSlot& slot) {
    EntityHeader& header = slot.header;
    header.generation = in.u16();
    if (!slot.is_alive) {
        return;
    }
    header.teleports = in.u8();
    const int is_avatar = in.u8();
    header.is_avatar = is_avatar != 0;
    header.owner = {in.u16()};
    header.team = in.u8();
    const Bytes fields = in.bytes(kind.layout.type.bytes);
    slot.fields.assign(fields.begin(), fields.end());
    if (!in.ok() || is_avatar > 1 || !is_sound(header, seats) ||
        !is_well_formed(kind.layout.type, fields.data())) {
        in.fail();
    }
}

void write_slot(const StoredSlot& slot, ByteWriter& out) {
    out.u16(slot.header.generation);
    if (slot.is_alive) {
        out.u8(slot.header.teleports);
        out.u8(slot.header.is_avatar ? 1 : 0);
        out.u16(slot.header.owner.index);
        out.u8(slot.header.team);
        out.bytes(slot.fields);
    }
}

}  // namespace

void StoredWorld::read(const WorldSchema& schema, ByteReader& in) {
    for (const int dimension : dimensions_of(schema)) {
        if (in.u16() != dimension) {
            in.fail();
        }
    }
    restore_header_and_seats(in, header, seats);
    each_stored_block(schema, std::span(slots), [&](const SavedKind& kind, auto block) {
        for (const auto flag : slot_masks) {
            for (const int index : SetBits{in.u64() & low_mask(static_cast<int>(block.size()))}) {
                block[index].*flag = true;
            }
        }
        for (StoredSlot& slot : block) {
            read_slot(kind, schema.seats, in, slot);
        }
    });
}

void StoredWorld::write(const WorldSchema& schema, ByteWriter& out) const {
    for (const int dimension : dimensions_of(schema)) {
        out.u16(dimension);
    }
    save_header_and_seats(header, seats, out);
    each_stored_block(schema, std::span(slots), [&](const SavedKind&, auto block) {
        for (const auto flag : slot_masks) {
            std::uint64_t mask = 0;
            for (int index = 0; index < std::ssize(block); ++index) {
                mask |= block[index].*flag ? bit_at(index) : 0;
            }
            out.u64(mask);
        }
        for (const StoredSlot& slot : block) {
            write_slot(slot, out);
        }
    });
}

}  // namespace tactus::detail
