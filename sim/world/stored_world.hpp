// The bytes of `save_world` taken apart by their schema, for a program that lacks the build which
// saved them.
#pragma once

#include <tactus/sim/world/world.hpp>
#include <tactus/sim/world/world_schema.hpp>

namespace tactus::detail {

struct StoredSlot {
    EntityHeader header;  ///< An empty slot has only its generation.
    bool is_alive = false;
    bool is_awake = false;
    bool is_dozing = false;
    Packed fields;
};

struct StoredWorld {
    /// With no players and no entities.
    explicit StoredWorld(const WorldSchema& schema) : seats(schema.seats), slots(schema.slots()) {}

    WorldHeader header;
    std::vector<SeatState> seats;
    std::vector<StoredSlot> slots;

    bool contains(EntityId id) const {
        return id.slot < slots.size() && slots[id.slot].is_alive &&
               slots[id.slot].header.generation == id.generation;
    }

    EntityId id_of(int slot) const {
        return {static_cast<std::uint16_t>(slot), slots[slot].header.generation};
    }

    /// Damage fails the reader.
    void read(const WorldSchema& schema, ByteReader& in);
    void write(const WorldSchema& schema, ByteWriter& out) const;
};

}  // namespace tactus::detail
