// Finding a client whose copy of the world has gone wrong. The server sends a checksum for each
// block. A client that disagrees answers with a hash for each entity and one for each field, and
// the entity and the field whose hashes differ locate the fault.
#pragma once

#include <tactus/core/time.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus::detail {

/// One entity's row as a client has it, or as the server believes that the client has it.
struct ChecksumRow {
    int index = 0;  ///< Within its block.
    const Projection* projection = nullptr;
    const Code* codes = nullptr;

    /// Salted with the step, so that a fault which slips past one check is caught by the next.
    /// A block's checksum is the sum of these.
    std::uint16_t hash(Step step) const;
};

struct DesyncReport {
    /// Fields past this many share a hash with an earlier one.
    static constexpr std::size_t field_hash_count = 32;

    Step step;
    int block = 0;
    std::uint64_t checked = 0;   ///< The entities that went into the checksum.
    std::uint64_t withheld = 0;  ///< The slots that the server said to leave out.
    std::array<std::uint16_t, block_slots> entity_hashes{};
    std::array<std::uint16_t, field_hash_count> field_hashes{};

    void add(const Kind& kind, const ChecksumRow& row);

    void write(ByteWriter& out) const;
    static std::optional<DesyncReport> read(Bytes bytes, const Map& map, Step nearby);

    static constexpr std::size_t max_bytes = 3 + 2 + 16 + 2 * (block_slots + field_hash_count);
};

/// Where a client's copy was wrong. The names live as long as the game type.
struct Desync {
    std::string_view kind;
    EntityId entity;         ///< None if the report came too late to tell.
    std::string_view field;  ///< The field's name, or another kind of fault in brackets.
};

}  // namespace tactus::detail
