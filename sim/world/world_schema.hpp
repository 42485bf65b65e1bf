// All that is needed to read a match's checkpoint without its game. docs/checkpoints.md has the
// format.
#pragma once

#include <tactus/sim/schema/saved_layout.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus::detail {

// The largest packed structs that a schema may claim: a whole leaf for each bit that the game may
// encode. A larger one is refused before anything is allocated for it.
inline constexpr std::size_t max_packed_luggage_bytes = 256 << 10;
inline constexpr std::size_t max_packed_instruction_bytes = 32 << 10;
inline constexpr std::size_t max_packed_outcome_bytes = 512 << 10;

/// An encoded schema. A longer one is refused unread, since it takes far more room once decoded.
inline constexpr std::size_t max_schema_bytes = 1 << 20;

/// Kinds in a schema, and types of instruction. More are refused.
inline constexpr std::size_t max_saved_types = 1024;

struct SavedKind {
    SavedLayout layout;  ///< Without the header.
    int capacity = 0;
    int per_seat = 0;
    int first_slot = 0;  ///< Not stored: `place_kinds` works it out.

    const std::string& name() const { return layout.type.name; }
    int end_slot() const { return first_slot + capacity; }
};

struct WorldSchema {
    std::string game;
    int version = 0;
    int steps_per_second = 0;
    int seats = 0;
    std::vector<SavedKind> kinds{};
    SavedLayout luggage{};
    SavedLayout outcome{};
    std::vector<SavedLayout> instructions{};

    static WorldSchema of(const Map& map);

    std::vector<std::uint8_t> encode() const;

    /// None if the bytes are damaged.
    static std::optional<WorldSchema> decode(Bytes encoded);

    /// Gives each kind its slots, as a Map does. A problem if no map could have these sizes.
    std::optional<Problem> place_kinds();

    /// One past the last slot that an entity can have.
    int slots() const { return kinds.empty() ? 0 : kinds.back().end_slot(); }
};

}  // namespace tactus::detail
