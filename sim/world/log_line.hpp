// A line that a game's rules log. It is put into words only where it is written, so a prediction or
// a replay spends nothing on it.
#pragma once

#include <array>
#include <variant>

#include <tactus/core/bounded.hpp>
#include <tactus/core/fixed.hpp>
#include <tactus/core/ids.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

using LogValue =
    std::variant<std::string_view, bool, std::int64_t, std::uint64_t, double, Vec3, Seat, EntityId>;

inline constexpr auto leave_reason_names =
    std::to_array<std::string_view>({"unknown", "left", "timed_out", "kicked", "eliminated",
                                     "travelled", "client_error", "not_needed"});
static_assert(leave_reason_names.size() == std::size_t(Seat::LeaveReason::not_needed) + 1);

template <class T>
LogValue log_value(const T& value) {
    if constexpr (std::is_same_v<T, Seat::LeaveReason>) {
        const auto index = static_cast<std::size_t>(value);
        return leave_reason_names[index < leave_reason_names.size() ? index : 0];
    } else if constexpr (std::is_enum_v<T>) {
        return static_cast<std::int64_t>(value);
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, Vec3> ||
                         std::is_same_v<T, Seat> || std::is_same_v<T, EntityId>) {
        return LogValue(std::in_place_type<T>, value);
    } else if constexpr (std::is_unsigned_v<T>) {
        return std::uint64_t{value};
    } else if constexpr (std::is_integral_v<T>) {
        return std::int64_t{value};
    } else if constexpr (std::is_floating_point_v<T>) {
        return static_cast<double>(value);
    } else if constexpr (std::is_same_v<T, Fixed>) {
        return value.to_double();
    } else if constexpr (std::is_same_v<T, Angle>) {
        return value.to_degrees().to_double();
    } else if constexpr (std::is_same_v<T, Step>) {
        return value.number;
    } else if constexpr (requires { value.view(); }) {
        return value.view();
    } else {
        static_assert(std::is_convertible_v<const T&, std::string_view>,
                      "log() takes text, numbers, enums, Fixed, Angle, Vec3, Step, Seat and "
                      "EntityId. Pass a struct's members one by one, and an entity's id().");
        return std::string_view(value);
    }
}

struct LogLine {
    std::string_view format;
    std::span<const LogValue> values;

    /// Each `{}` gives way to the next value, and values that are left over go at the end. It does
    /// not allocate.
    Text<max_game_log_bytes> text() const;
};

}  // namespace tactus::detail
