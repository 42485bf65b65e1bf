#include <tactus/core/limits.hpp>
#include <tactus/sim/world/world_schema.hpp>

namespace tactus::detail {

WorldSchema WorldSchema::of(const Map& map) {
    const GameType& type = map.game();
    WorldSchema schema{.game = type.name,
                       .version = type.version,
                       .steps_per_second = map.rate().per_second,
                       .seats = map.seats(),
                       .luggage = SavedLayout::of(type.luggage.layout()),
                       .outcome = SavedLayout::of(type.outcome.layout())};
    for (const Pool& pool : map.pools()) {
        const EntityKind& declaration = pool.kind->declaration();
        SavedLayout layout = SavedLayout::of(pool.kind->layout(), header_columns);
        if (!declaration.was.empty()) {
            layout.type.former_names.emplace_back(declaration.was);
        }
        schema.kinds.push_back({std::move(layout), pool.capacity, std::max(declaration.per_seat, 0),
                                pool.first_slot()});
    }
    for (const MessageType& instruction : type.instructions) {
        schema.instructions.push_back(SavedLayout::of(instruction.layout()));
    }
    return schema;
}

std::vector<std::uint8_t> WorldSchema::encode() const {
    return written_by([&](ByteWriter& out) {
        out.sized_bytes(bytes_of(game));
        out.u32(version);
        out.u16(steps_per_second);
        out.u16(seats);
        out.u16(kinds.size());
        for (const SavedKind& kind : kinds) {
            kind.layout.write(out);
            out.u16(kind.capacity);
            out.u16(kind.per_seat);
        }
        luggage.write(out);
        outcome.write(out);
        out.u16(instructions.size());
        for (const SavedLayout& instruction : instructions) {
            instruction.write(out);
        }
    });
}

std::optional<WorldSchema> WorldSchema::decode(Bytes encoded) {
    if (encoded.size() > max_schema_bytes) {
        return {};
    }
    ByteReader in(encoded);
    WorldSchema schema{.game = std::string(text_of(in.sized_bytes())),
                       .version = static_cast<int>(in.u32()),
                       .steps_per_second = in.u16(),
                       .seats = in.u16()};
    for (int left = in.u16(); left > 0 && in.ok(); --left) {
        schema.kinds.push_back({SavedLayout::read(in, max_entity_bytes), in.u16(), in.u16()});
    }
    schema.luggage = SavedLayout::read(in, max_packed_luggage_bytes);
    schema.outcome = SavedLayout::read(in, max_packed_outcome_bytes);
    for (int left = in.u16(); left > 0 && in.ok(); --left) {
        schema.instructions.push_back(SavedLayout::read(in, max_packed_instruction_bytes));
    }
    return in.finished() && !schema.place_kinds() ? std::optional(std::move(schema)) : std::nullopt;
}

std::optional<Problem> WorldSchema::place_kinds() {
    if (seats < 1 || seats > max_seats || steps_per_second < min_steps_per_second ||
        steps_per_second > max_steps_per_second || kinds.size() > max_saved_types ||
        instructions.size() > max_saved_types) {
        return Problem{"the seats, the step rate or the number of types is outside the limits"};
    }
    int next_slot = 0;
    for (SavedKind& kind : kinds) {
        if (kind.per_seat > 0 && kind.capacity != kind.per_seat * seats) {
            return Problem{"the capacity of '" + kind.name() + "' is not per_seat times the seats"};
        }
        kind.first_slot = next_slot;
        next_slot += (kind.capacity + block_slots - 1) / block_slots * block_slots;
    }
    if (next_slot > max_slots) {
        return Problem{"the kinds need more than " + std::to_string(max_slots) + " slots"};
    }
    return {};
}

}  // namespace tactus::detail
