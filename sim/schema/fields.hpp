// How a game declares its structs. Each has one function that names every member:
//
//     static void describe(tactus::Fields<Player>& fields) {
//         fields.add("position", &Player::position).range(-64, 64).precision(0.02).blended();
//         fields.add("ammo", &Player::ammo).range(0, 99).audience(Audience::owner);
//     }
#pragma once

#include <array>
#include <limits>
#include <string>
#include <type_traits>

#include <tactus/core/bounded.hpp>
#include <tactus/core/ids.hpp>
#include <tactus/core/rotation.hpp>
#include <tactus/core/time.hpp>
#include <tactus/sim/schema/layout.hpp>

namespace tactus {

/// The options of the field just added. On an array, list or struct they apply to all inside it.
class FieldOptions {
public:
    FieldOptions(detail::Layout& layout, std::size_t first_leaf)
        : layout_(layout), first_leaf_(first_leaf), field_(layout.field_types.size() - 1) {}

    /// In metres, degrees or plain numbers. A client's value outside it is refused; the server's
    /// is clamped on its way out. The default is all that the type holds.
    FieldOptions& range(double min, double max);

    /// The largest step in which the value may be sent; the default is exact. For a Quat it is in
    /// degrees. A client gets the entities that it predicts exactly, whatever this says.
    FieldOptions& precision(double step);

    FieldOptions& audience(Audience audience);

    /// Drawn smoothly between snapshots: an Angle or Quat by the short way, anything else in a
    /// line.
    FieldOptions& blended();

    /// As `blended`, for a float that holds degrees.
    FieldOptions& blended_as_angle();

    /// Kept in the rewind buffer for lag compensation. Hitboxes may depend on these fields only.
    FieldOptions& rewound();

    /// For an input: it happens once, is never lost between steps, and is never repeated.
    FieldOptions& press();

    /// For one Vec3: it is where the entity or event is, for interest, fog, zones and sound. An
    /// entity's may instead be a struct of three floats.
    FieldOptions& locates();

    /// For one Quat, or one Angle as a yaw: it is how the entity is turned. Its hitboxes are then
    /// in its own space.
    FieldOptions& orients();

    /// For one EntityId: while that names an entity, this one's position and rotation are relative
    /// to it. Its hitboxes are then in its own space.
    FieldOptions& attaches();

    /// Clients may change it with Scene::edit, where the game's `may_edit` hook agrees.
    FieldOptions& writable(Conflict conflict);

    /// Its name before a patch, under which a persistent world may have been saved.
    FieldOptions& was(std::string_view name);

private:
    std::span<detail::LeafField> leaves() const {
        return std::span(layout_.leaves).subspan(first_leaf_);
    }
    [[noreturn]] void fail(std::string_view problem) const;

    detail::Layout& layout_;
    std::size_t first_leaf_;
    std::size_t field_;
};

template <class T>
class Fields;

namespace detail {

template <class T>
concept Described = requires(Fields<T>& fields) { T::describe(fields); };

template <class T>
Layout layout_of(std::string_view name);

/// A record for any type that is not a single number or id.
template <class T>
consteval FieldType::Sort sort_of_scalar() {
    using Sort = FieldType::Sort;
    if constexpr (std::is_enum_v<T>) {
        return sort_of_scalar<std::underlying_type_t<T>>();
    } else if constexpr (std::is_same_v<T, bool>) {
        return Sort::boolean;
    } else if constexpr (std::is_integral_v<T>) {
        constexpr std::array signed_sorts{Sort::int8, Sort::int16, Sort::int32, Sort::int64};
        constexpr std::array unsigned_sorts{Sort::uint8, Sort::uint16, Sort::uint32, Sort::uint64};
        return (std::is_signed_v<T> ? signed_sorts : unsigned_sorts)[std::countr_zero(sizeof(T))];
    } else {
        return std::is_same_v<T, Step>       ? Sort::int64
               : std::is_same_v<T, Seat>     ? Sort::uint16
               : std::is_same_v<T, float>    ? Sort::real
               : std::is_same_v<T, Fixed>    ? Sort::fixed
               : std::is_same_v<T, Angle>    ? Sort::angle
               : std::is_same_v<T, EntityId> ? Sort::entity
                                             : Sort::record;
    }
}

/// Appends the leaf fields of any type that a field may have, and returns that type.
struct LeafBuilder {
    Layout& layout;

    template <class T>
    FieldType add(const std::string& path, std::size_t offset, const T&) {
        FieldType type{sort_of_scalar<T>()};
        if constexpr (std::is_same_v<T, bool>) {
            add_leaf(path, offset, Scalar::u8, ValueType::boolean, 0, 1);
        } else if constexpr (std::is_enum_v<T>) {
            add(path, offset, std::underlying_type_t<T>{});
        } else if constexpr (std::is_same_v<T, Step> || (std::is_integral_v<T> && sizeof(T) == 8)) {
            add(path + ".low", offset, std::uint32_t{});
            add(path + ".high", offset + 4, std::uint32_t{});
        } else if constexpr (std::is_integral_v<T>) {
            add_integer<T>(path, offset);
        } else if constexpr (std::is_same_v<T, float>) {
            constexpr double largest = std::numeric_limits<float>::max();
            add_leaf(path, offset, Scalar::f32, ValueType::real, -largest, largest);
        } else if constexpr (std::is_same_v<T, Fixed>) {
            const double largest = Fixed::from_raw(INT32_MAX).to_double();
            add_leaf(path, offset, Scalar::i32, ValueType::fixed, -32768, largest);
        } else if constexpr (std::is_same_v<T, Angle>) {
            add_leaf(path, offset, Scalar::i16, ValueType::angle, -180, 180);
        } else if constexpr (std::is_same_v<T, Vec3>) {
            type.parts = add_vector(path, offset);
        } else if constexpr (std::is_same_v<T, Quat>) {
            type.parts = add_quat(path, offset);
        } else if constexpr (std::is_same_v<T, Seat>) {
            type.is_seat = true;
            add(path, offset, std::uint16_t{});
        } else if constexpr (std::is_same_v<T, EntityId>) {
            add_leaf(path, offset, Scalar::i32, ValueType::entity, INT32_MIN, INT32_MAX);
        } else {
            static_assert(Described<T>,
                          "A field must be a bool, integer, enum, float, Fixed, Angle, Vec3, Quat, "
                          "Step, Seat, EntityId, Text, List, std::array, or a struct with its own "
                          "describe().");
            type.parts = add_struct(path, offset, layout_of<T>(path));
        }
        return type;
    }

    template <class T, std::size_t Count>
    FieldType add(const std::string& path, std::size_t offset, const std::array<T, Count>&) {
        FieldType type{FieldType::Sort::array, std::vector<FieldType>(1), Count};
        for (std::size_t index = 0; index < Count; ++index) {
            type.parts[0] =
                add(path + "." + std::to_string(index), offset + index * sizeof(T), T{});
        }
        return type;
    }

    template <class T, std::size_t Capacity>
    FieldType add(const std::string& path, std::size_t offset, const List<T, Capacity>& list,
                  ValueType value_type = ValueType::list_size) {
        add_leaf(path + ".size", offset, Scalar::u16, value_type, 0, Capacity);
        const std::size_t first = layout.leaves.size();
        FieldType type = add(path, offset + offset_in(list, list.items), list.items);
        mark_elements(first, Capacity, offset);
        type.sort =
            value_type == ValueType::text_size ? FieldType::Sort::text : FieldType::Sort::list;
        return type;
    }

    template <std::size_t Capacity>
    FieldType add(const std::string& path, std::size_t offset, const Text<Capacity>& text) {
        return add(path, offset, text.bytes, ValueType::text_size);
    }

    template <class T>
    void add_integer(const std::string& path, std::size_t offset) {
        using Limits = std::numeric_limits<T>;
        constexpr Scalar small = Limits::is_signed ? Scalar::i8 : Scalar::u8;
        constexpr Scalar medium = Limits::is_signed ? Scalar::i16 : Scalar::u16;
        constexpr Scalar scalar = sizeof(T) == 1 ? small : sizeof(T) == 2 ? medium : Scalar::i32;
        constexpr bool ordered = sizeof(T) < 4 || Limits::is_signed;
        add_leaf(path, offset, scalar, ordered ? ValueType::integer : ValueType::bits,
                 Limits::min(), Limits::max());
    }

    static std::size_t offset_in(const auto& whole, const auto& part) {
        return static_cast<std::size_t>(reinterpret_cast<const char*>(&part) -
                                        reinterpret_cast<const char*>(&whole));
    }

    void add_leaf(const std::string& path, std::size_t offset, Scalar scalar, ValueType value_type,
                  double min, double max);
    // These three return the members' types.
    std::vector<FieldType> add_quat(const std::string& path, std::size_t offset);
    std::vector<FieldType> add_vector(const std::string& path, std::size_t offset);
    std::vector<FieldType> add_struct(const std::string& path, std::size_t offset,
                                      const Layout& inner);
    void mark_elements(std::size_t first_leaf, std::size_t count, std::size_t size_offset);
};

struct AnyMember {
    template <class T>
    operator T() const;
};

/// How many members an aggregate has: the most initialisers that it takes.
template <class T, class... Members>
constexpr std::size_t count_members() {
    if constexpr (requires { T{Members{}..., AnyMember{}}; }) {
        return count_members<T, Members..., AnyMember>();
    } else {
        return sizeof...(Members);
    }
}

/// Stops the program if a member is left out or named twice.
void check_complete(const Layout& layout, std::size_t members);

template <class T>
Layout layout_of(std::string_view name) {
    static_assert(std::is_aggregate_v<T> && std::is_trivially_copyable_v<T>,
                  "Game data must be a plain struct: public members, no constructors, and nothing "
                  "that owns memory. Use Text for a string and List for a vector.");
    static_assert(alignof(T) <= 8, "Game data may not be aligned to more than 8 bytes.");
    static_assert(Described<T> || std::is_empty_v<T>,
                  "This struct needs `static void describe(tactus::Fields<T>& fields)`.");
    Layout layout{.name = std::string(name), .defaults = std::vector<std::uint8_t>(sizeof(T))};
    store(layout.defaults.data(), T{});
    if constexpr (Described<T>) {
        Fields<T> fields(layout);
        T::describe(fields);
    }
    check_complete(layout, count_members<T>());
    return layout;
}

}  // namespace detail

template <class T>
class Fields {
public:
    explicit Fields(detail::Layout& layout) : layout_(layout) {}

    template <class Member>
    FieldOptions add(std::string_view name, Member T::* member) {
        const std::size_t first_leaf = layout_.leaves.size();
        const std::size_t offset = detail::LeafBuilder::offset_in(sample_, sample_.*member);
        layout_.fields.emplace_back(name);
        layout_.field_types.push_back(
            detail::LeafBuilder{layout_}.add(std::string(name), offset, sample_.*member));
        layout_.field_types.back().name = name;
        return {layout_, first_leaf};
    }

private:
    detail::Layout& layout_;
    T sample_{};
};

}  // namespace tactus
