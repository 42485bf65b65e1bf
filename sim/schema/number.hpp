// A value of any numeric field, for passing it to a field of another type.
#pragma once

#include <utility>

#include <tactus/sim/schema/field_type.hpp>

namespace tactus::detail {

/// In the declared unit. It is exact for every type: a double alone would round 64-bit integers.
struct Number {
    double value = 0;
    bool is_whole = false;
    std::uint64_t bits = 0;  ///< If it is whole: in two's complement, with the sign in `value`.

    static Number of(double real);
    static Number of(std::int64_t whole);
    static Number of(std::uint64_t whole);

    static Number read(FieldType::Sort sort, const std::uint8_t* at);

    /// Stores the nearest value that the sort has. False if that is another number.
    bool write(FieldType::Sort sort, std::uint8_t* at) const;

    /// What `write` would store.
    Number nearest(FieldType::Sort sort) const;

    std::string to_text() const;

    friend bool operator==(const Number&, const Number&) = default;
};

/// The size of a number or an EntityId.
std::size_t bytes_in(FieldType::Sort sort);

/// The range of a numeric field that declares none.
std::pair<double, double> full_range(FieldType::Sort sort);

}  // namespace tactus::detail
