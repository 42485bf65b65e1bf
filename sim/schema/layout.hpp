// What the engine knows of a game's struct: its scalars, where they lie, and how they were
// declared. Everything that reads or writes game data works from this, so a game has no
// serialisation code.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tactus/core/hash.hpp>
#include <tactus/sim/schema/field_type.hpp>

namespace tactus {

/// Who is sent a field. Each audience also gets the fields of those before it.
enum class Audience : std::uint8_t { everyone, team, owner, server };

/// What happens when players write a field.
enum class Conflict : std::uint8_t {
    read_only,
    server_decides,   ///< The write is a proposal, which the game's `settle` hook takes or leaves.
    last_write_wins,  ///< An entity's fields of this sort all come from the last writer.
    merge,            ///< Only what a writer changed is applied, so edits of two fields both last.
};

}  // namespace tactus

namespace tactus::detail {

/// How a field is drawn between two snapshots.
enum class Blend : std::uint8_t { none, linear, angle, rotation };

/// How a scalar is stored.
enum class Scalar : std::uint8_t { u8, i8, u16, i16, i32, f32 };

constexpr std::uint32_t bytes_in(Scalar scalar) {
    return scalar <= Scalar::i8 ? 1 : scalar <= Scalar::i16 ? 2 : 4;
}

/// What a scalar stands for.
enum class ValueType : std::uint8_t {
    boolean,
    integer,
    fixed,
    angle,
    real,
    bits,       ///< 32 bits with no order: a std::uint32_t, or half of a 64-bit value.
    entity,     ///< An EntityId.
    list_size,  ///< The size of a List; its elements follow.
    text_size,  ///< The size of a Text; its bytes follow.
};

/// One scalar of a struct. A Vec3 has three leaf fields; an array has those of all its elements.
struct LeafField {
    std::string path;  ///< "position.x", "inventory.2.count".
    int field = 0;     ///< Index in Layout::fields.
    std::uint32_t offset = 0;
    Scalar scalar = Scalar::i32;
    ValueType value_type = ValueType::integer;

    // In the declared unit: metres, degrees or plain numbers.
    double min = 0;
    double max = 0;
    double precision = 0;  ///< Zero is exact.

    Audience audience = Audience::everyone;
    Blend blend = Blend::none;
    bool rewound = false;
    bool press = false;
    bool locates = false;
    bool orients = false;
    bool attaches = false;
    int quat_part = -1;  ///< Of a Quat: 0 for its x, up to 3 for its w.
    Conflict conflict = Conflict::read_only;

    /// For part of a List's element: where the list's size is, and which element this is.
    std::uint32_t list_size_offset = 0;
    int list_position = -1;

    /// Stored steps in one declared unit.
    double scale() const;

    double get(const void* object) const;

    /// The value is clamped to the range; an angle first wraps.
    void set(void* object, double value) const;
};

struct Layout {
    std::string name;
    std::vector<std::uint8_t> defaults{};  ///< The bytes of a default-constructed struct.
    std::vector<std::string> fields{};
    std::vector<LeafField> leaves{};
    std::vector<FieldType>
        field_types{};  ///< Of the game's own fields: an entity's header has none.

    std::size_t size() const { return defaults.size(); }

    /// The offset of the Vec3 that was declared as the struct's position, if one was.
    std::optional<std::uint32_t> position_offset() const;

    bool has_float_position() const;

    /// Folds in all that two builds must agree on to understand each other.
    void add_to(Hasher& hasher) const;
};

/// Stops the program over a mistake in a game's declarations.
[[noreturn]] void bad_declaration(std::string_view type, std::string_view problem);

}  // namespace tactus::detail
