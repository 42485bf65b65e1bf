// An entity kind as the engine describes it, with the columns that each sort of client is sent.
#pragma once

#include <array>

#include <tactus/sim/geometry/shapes.hpp>
#include <tactus/sim/schema/column.hpp>
#include <tactus/sim/schema/entity.hpp>

namespace tactus::detail {

/// How much of an entity a client is sent: an audience, at the declared precision or exactly.
enum class Detail : std::uint8_t { everyone, team, owner, exact_everyone, exact_team, exact_owner };
inline constexpr int detail_count = 6;

constexpr bool is_exact(Detail detail) {
    return detail >= Detail::exact_everyone;
}

/// A record with an owner's detail has one reader, so there is nothing to gain by caching it.
constexpr bool is_private(Detail detail) {
    return detail == Detail::owner || detail == Detail::exact_owner;
}

/// Every row starts with these columns, at every detail and in the rewind buffer.
inline constexpr int generation_column = 0;
inline constexpr int teleports_column = 1;

/// In a snapshot's rows the rest of the EntityHeader follows, and then the game's fields.
inline constexpr int header_columns = 5;

/// The columns of a List's elements, or of those of their fields that have one audience.
struct ListColumns {
    std::size_t first = 0;
    std::size_t width = 0;  ///< Of one element.
    std::size_t elements = 0;
};

/// The columns of one detail. They are a prefix of the kind's coarse or exact row.
struct Projection {
    std::vector<Column> columns;
    std::vector<std::uint16_t> moving;  ///< Expected to change each tick, so always in a record.
    std::vector<std::uint16_t> steady;  ///< In a record only when changed.
    std::vector<Code> steady_masks;     ///< By column: all ones if it is steady, and else zero.
    /// By column: bit n for the nth steady one, and else zero. Empty if there are over 32.
    std::vector<std::uint32_t> steady_bits;
    std::vector<Code> defaults;  ///< The baseline of an entity that the client lacks.

    /// A record may be longer than `max_record_bytes`. Then no column is moving.
    bool is_large = false;
    std::vector<ListColumns> lists{};  ///< Only if it is large.
};

/// Splices of one list in one record. Any further change is sent element by element.
inline constexpr int max_splices = 8;

/// An entity with its header fits in this, so a blended copy can live on the stack.
inline constexpr std::size_t max_entity_bytes = 8192;

class Kind {
public:
    using HitboxFunction = void (*)(const void* state, Hitboxes& out);

    Kind(const EntityKind& declaration, const Layout& state, HitboxFunction shapes);

    const EntityKind& declaration() const { return declaration_; }

    /// The header followed by the game's fields: what a world stores.
    const Layout& layout() const { return layout_; }

    /// What a client gets who owns the entity, or is on its team, or neither.
    Detail detail_for(Audience relation) const { return details_[static_cast<int>(relation)]; }

    const Projection& projection(Detail detail) const {
        return projections_[static_cast<int>(detail)];
    }

    /// The details that `detail_for` can give.
    std::span<const Detail> details() const { return used_details_; }

    /// The widest coarse or exact row that any client is sent.
    Columns row(Precision precision) const { return rows_[static_cast<int>(precision)]; }

    /// The coarse columns that the rewind buffer keeps; none if no field is rewound.
    Columns rewound() const { return rewound_; }

    bool has_position() const { return position_offset_.has_value(); }

    /// The position of a stored entity, whose kind must have one. It is relative to any parent.
    Vec3 position(const std::uint8_t* stored) const {
        const std::uint8_t* at = stored + *position_offset_;
        return has_float_position_ ? position_in_floats(at) : load<Vec3>(at);
    }

    /// Whether a field `orients()` or `attaches()` it, so that it has a space of its own.
    bool has_pose() const { return has_pose_; }
    bool can_attach() const { return parent_offset_.has_value(); }
    bool blocks() const { return declaration_.blocks || declaration_.carries; }

    // These are relative to any parent too. A kind with no rotation is not turned.
    Pose pose(const std::uint8_t* stored) const;
    void set_pose(std::uint8_t* stored, const Pose& pose) const;
    void set_position(std::uint8_t* stored, Vec3 position) const {
        store(stored + *position_offset_, position);
    }

    EntityId parent(const std::uint8_t* stored) const {
        return can_attach() ? load<EntityId>(stored + *parent_offset_) : EntityId{};
    }
    void set_parent(std::uint8_t* stored, EntityId parent) const {
        store(stored + *parent_offset_, parent);
    }

    /// Where the position and the parent are in a row.
    struct PlaceColumns {
        std::optional<std::size_t> position;
        std::optional<std::size_t> parent;
    };

    const PlaceColumns& rewound_place() const { return rewound_place_; }
    const PlaceColumns& sent_place() const { return sent_place_; }

    /// The most bytes that one snapshot record can take, at the details that are not large and at
    /// those that are. Zero if there are none.
    std::size_t longest_record() const { return longest_record_; }
    std::size_t longest_large_record() const { return longest_large_record_; }

    bool has_hitboxes() const { return hitboxes_ != nullptr; }

    /// The hitboxes of a stored entity, in its own space if it `has_pose`. None for a kind that
    /// declares none.
    Hitboxes hitboxes(const std::uint8_t* stored) const;

    void set_to_defaults(std::uint8_t* stored) const {
        std::memcpy(stored, layout_.defaults.data(), layout_.size());
    }

private:
    static Vec3 position_in_floats(const std::uint8_t* at);

    PlaceColumns find_place(Columns columns) const;
    void find_pose();
    void choose_details();
    Projection project(Detail detail, bool is_large) const;

    EntityKind declaration_;
    Layout layout_;
    HitboxFunction hitboxes_;
    std::optional<std::uint32_t> position_offset_ = layout_.position_offset();
    bool has_float_position_ = layout_.has_float_position();
    std::array<Detail, 3> details_{};
    std::vector<Detail> used_details_;
    std::array<Projection, detail_count> projections_;
    std::array<std::vector<Column>, 2> rows_;
    std::vector<Column> rewound_;
    PlaceColumns rewound_place_;
    PlaceColumns sent_place_;
    bool has_pose_ = false;
    bool has_quat_ = false;
    std::optional<std::uint32_t> rotation_offset_;
    std::optional<std::uint32_t> parent_offset_;
    std::size_t longest_record_ = 0;
    std::size_t longest_large_record_ = 0;
};

/// Writes the state `fraction` of the way between two rows, where null is an empty slot. Across a
/// spawn, removal or teleport it jumps when the fraction is whole. False if there is no entity.
/// Clients draw with this and the server rewinds with it, so the two agree to the bit.
bool blend_rows(Columns columns, const Code* from, const Code* to, int fraction,
                std::uint8_t* stored);

}  // namespace tactus::detail
