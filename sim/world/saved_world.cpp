#include <string>

#include <tactus/core/limits.hpp>
#include <tactus/sim/world/saved_world.hpp>

namespace tactus::detail {
namespace {

constexpr int endless_flag = 1;
constexpr int filled_flag = 2;
constexpr int closed_flag = 4;
constexpr int occupied_by_bot = 2;

/// Calls `visit(name, value)` for what a map must share with the one that a world was saved on.
template <class Visit>
void each_dimension(const Map& map, Visit visit) {
    visit("steps a second", map.rate().per_second);
    visit("max_players", map.seats());
    for (const Pool& pool : map.pools()) {
        visit(pool.kind->layout().name, pool.capacity);
    }
}

/// Checks the values that the engine relies on: bools, sizes and the header. A game's other fields
/// may have any value.
bool holds_a_sound_entity(const World& world, int slot) {
    const Layout& layout = world.map().pool_of_slot(slot).kind->layout();
    const bool leaves_fit = std::ranges::all_of(layout.leaves, [&](const LeafField& leaf) {
        const bool is_bounded = leaf.value_type == ValueType::boolean ||
                                leaf.value_type == ValueType::list_size ||
                                leaf.value_type == ValueType::text_size;
        return !is_bounded || leaf.get(world.stored(slot)) <= leaf.max;
    });
    return leaves_fit && is_sound(world.header_of(slot), world.map().seats());
}

void restore_block(ByteReader& in, World& world, int block) {
    const Kind& kind = *world.map().pool_of_block(block).kind;
    const std::uint64_t alive = in.u64();
    const std::uint64_t awake = in.u64();
    const std::uint64_t dozing = in.u64();
    for (const int index : SetBits{world.map().usable_slots(block)}) {
        const int slot = block * block_slots + index;
        const bool is_alive = (alive & bit_at(index)) != 0;
        kind.set_to_defaults(world.stored(slot));
        world.set_presence(slot, is_alive, false);
        if (!is_alive) {
            world.header_of(slot).generation = in.u16();
            continue;
        }
        for (const LeafField& leaf : kind.layout().leaves) {
            std::ranges::copy(in.bytes(bytes_in(leaf.scalar)), world.stored(slot) + leaf.offset);
        }
        if (!holds_a_sound_entity(world, slot)) {
            in.fail();
        }
    }
    world.set_awake(block, awake);
    world.set_dozing(block, dozing);
}

}  // namespace

std::size_t saved_world_room(const Map& map) {
    return 64 + 2 * map.pools().size() + 12 * map.seats() + 24 * map.blocks() + map.entity_bytes();
}

bool is_sound(const EntityHeader& header, int seats) {
    return header.generation != 0 && header.team < max_teams &&
           (!header.owner || header.owner.index < seats);
}

void save_header_and_seats(const WorldHeader& header, std::span<const SeatState> seats,
                           ByteWriter& out) {
    out.u64(header.step.number);
    out.u64(header.random.state);
    out.u8((header.endless ? endless_flag : 0) | (header.fill_to > 0 ? filled_flag : 0) |
           (header.closed ? closed_flag : 0));
    out.u8(header.finished ? 1 : 0);
    out.u64(header.combat_until.number);
    if (header.fill_to > 0) {
        out.u16(header.fill_to);
    }
    for (const SeatState& seat : seats) {
        out.u32(std::bit_cast<std::uint32_t>(seat.avatar));
        out.u8(seat.team);
        out.u8(seat.is_bot ? occupied_by_bot : int{seat.occupied});
        out.u8(seat.connected ? 1 : 0);
        out.u8(seat.eliminated ? 1 : 0);
        out.u32(std::bit_cast<std::uint32_t>(seat.watching));
    }
}

void restore_header_and_seats(ByteReader& in, WorldHeader& header, std::span<SeatState> seats) {
    header = {.step = {static_cast<std::int64_t>(in.u64())}, .random = {in.u64()}};
    const int flags = in.u8();
    header.endless = (flags & endless_flag) != 0;
    header.closed = (flags & closed_flag) != 0;
    header.finished = in.u8() != 0;
    header.combat_until = {static_cast<std::int64_t>(in.u64())};
    header.fill_to = (flags & filled_flag) != 0 ? in.u16() : 0;
    if (header.step < Step{} || header.step.number > max_step_number) {
        header.step = {};
        in.fail();
    }
    for (SeatState& seat : seats) {
        seat = {.avatar = std::bit_cast<EntityId>(in.u32()), .team = in.u8()};
        const int occupant = in.u8();
        seat.occupied = occupant != 0;
        seat.is_bot = occupant == occupied_by_bot;
        seat.connected = in.u8() != 0;
        seat.eliminated = in.u8() != 0;
        seat.watching = std::bit_cast<EntityId>(in.u32());
        if (seat.occupied) {
            ++header.occupied_seats;
        }
        if (seat.eliminated) {
            ++header.eliminated_seats;
        }
        if (seat.team >= max_teams) {
            in.fail();
        }
    }
}

void save_world(const World& world, ByteWriter& out) {
    const Map& map = world.map();
    each_dimension(map, [&](std::string_view, int value) { out.u16(value); });
    save_header_and_seats(world.header(), std::span(&world.seat({0}), map.seats()), out);
    for (int block = 0; block < map.blocks(); ++block) {
        const std::vector<LeafField>& leaves = map.pool_of_block(block).kind->layout().leaves;
        out.u64(world.alive()[block]);
        out.u64(world.awake()[block]);
        out.u64(world.dozing()[block]);
        for (const int index : SetBits{map.usable_slots(block)}) {
            const int slot = block * block_slots + index;
            const std::uint8_t* stored = world.stored(slot);
            if (!world.is_alive(slot)) {
                // An empty slot keeps its generation, so that ids from before the checkpoint stay
                // stale.
                out.u16(world.header_of(slot).generation);
                continue;
            }
            for (const LeafField& leaf : leaves) {
                switch (bytes_in(leaf.scalar)) {
                    case 1: out.u8(stored[leaf.offset]); break;
                    case 2: out.u16(load<std::uint16_t>(stored + leaf.offset)); break;
                    default: out.u32(load<std::uint32_t>(stored + leaf.offset));
                }
            }
        }
    }
}

std::optional<Problem> restore_world(ByteReader& in, World& world) {
    std::optional<Problem> mismatch;
    each_dimension(world.map(), [&](std::string_view name, int value) {
        if (const int saved = in.u16(); saved != value && in.ok() && !mismatch) {
            mismatch = {"it was saved on a map with " + std::to_string(saved) + " for " +
                        std::string(name) + ", and this map has " + std::to_string(value)};
        }
    });
    if (mismatch) {
        return mismatch;
    }
    restore_header_and_seats(in, world.header(), std::span(&world.seat({0}), world.map().seats()));
    for (int block = 0; block < world.map().blocks(); ++block) {
        restore_block(in, world, block);
    }
    return {};
}

}  // namespace tactus::detail
