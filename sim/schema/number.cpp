#include <cstdio>
#include <limits>

#include <tactus/core/bytes.hpp>
#include <tactus/core/fixed.hpp>
#include <tactus/sim/schema/number.hpp>

namespace tactus::detail {
namespace {

constexpr double degrees_in_a_step = 360.0 / 65536;

/// Calls `visit` with a value of the integer type that holds the sort's bits.
auto with_integer_of(FieldType::Sort sort, auto visit) {
    switch (sort) {
        case FieldType::Sort::boolean:
        case FieldType::Sort::uint8: return visit(std::uint8_t{});
        case FieldType::Sort::int8: return visit(std::int8_t{});
        case FieldType::Sort::angle:
        case FieldType::Sort::int16: return visit(std::int16_t{});
        case FieldType::Sort::uint16: return visit(std::uint16_t{});
        case FieldType::Sort::uint32: return visit(std::uint32_t{});
        case FieldType::Sort::int64: return visit(std::int64_t{});
        case FieldType::Sort::uint64: return visit(std::uint64_t{});
        default: return visit(std::int32_t{});
    }
}

template <class Integer>
Integer nearest_integer(const Number& number) {
    using Limits = std::numeric_limits<Integer>;
    const Number whole = number.is_whole ? number : Number::of(std::round(number.value));
    if (!whole.is_whole) {
        if (std::isnan(whole.value)) {
            return 0;
        }
        return whole.value < 0 ? Limits::min() : Limits::max();
    }
    if (whole.value < 0) {
        const auto negative = static_cast<std::int64_t>(whole.bits);
        return static_cast<Integer>(std::max<std::int64_t>(negative, Limits::min()));
    }
    return static_cast<Integer>(std::min<std::uint64_t>(whole.bits, Limits::max()));
}

/// The number in the steps that an integer, Fixed or Angle counts.
Number in_stored_steps(const Number& number, FieldType::Sort sort) {
    const double value = number.value;
    switch (sort) {
        case FieldType::Sort::boolean: return Number::of(value >= 0.5 ? 1.0 : 0.0);
        case FieldType::Sort::fixed: return Number::of(value * Fixed::one);
        case FieldType::Sort::angle:
            return Number::of(std::remainder(value, 360) / degrees_in_a_step);
        default: return number;
    }
}

}  // namespace

Number Number::of(double real) {
    if (!(real >= -0x1p63 && real < 0x1p64) || real != std::trunc(real)) {
        return {real};
    }
    return {real, true,
            real < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(real))
                     : static_cast<std::uint64_t>(real)};
}

Number Number::of(std::int64_t whole) {
    return {static_cast<double>(whole), true, static_cast<std::uint64_t>(whole)};
}

Number Number::of(std::uint64_t whole) {
    return {static_cast<double>(whole), true, whole};
}

Number Number::read(FieldType::Sort sort, const std::uint8_t* at) {
    switch (sort) {
        case FieldType::Sort::real: return of(double{load<float>(at)});
        case FieldType::Sort::fixed: return of(Fixed::from_raw(load<std::int32_t>(at)).to_double());
        case FieldType::Sort::angle: return of(load<std::int16_t>(at) * degrees_in_a_step);
        case FieldType::Sort::uint64: return of(load<std::uint64_t>(at));
        default:
            return with_integer_of(sort, [&]<class Integer>(Integer) {
                return of(static_cast<std::int64_t>(load<Integer>(at)));
            });
    }
}

bool Number::write(FieldType::Sort sort, std::uint8_t* at) const {
    if (sort == FieldType::Sort::real) {
        const auto [lowest, highest] = full_range(sort);
        store(at, static_cast<float>(std::clamp(value, lowest, highest)));
    } else {
        with_integer_of(sort, [&]<class Integer>(Integer) {
            store(at, nearest_integer<Integer>(in_stored_steps(*this, sort)));
        });
    }
    return read(sort, at) == *this;
}

Number Number::nearest(FieldType::Sort sort) const {
    std::array<std::uint8_t, 8> stored{};
    write(sort, stored.data());
    return read(sort, stored.data());
}

std::string Number::to_text() const {
    if (is_whole) {
        return value < 0 ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
    }
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "%.10g", value);
    return text.data();
}

std::size_t bytes_in(FieldType::Sort sort) {
    return with_integer_of(sort, [](auto integer) { return sizeof integer; });
}

std::pair<double, double> full_range(FieldType::Sort sort) {
    constexpr double largest_float = std::numeric_limits<float>::max();
    switch (sort) {
        case FieldType::Sort::boolean: return {0, 1};
        case FieldType::Sort::fixed: return {-32768, Fixed::from_raw(INT32_MAX).to_double()};
        case FieldType::Sort::angle: return {-180, 180};
        case FieldType::Sort::real: return {-largest_float, largest_float};
        default:
            return with_integer_of(sort, []<class Integer>(Integer) {
                return std::pair{static_cast<double>(std::numeric_limits<Integer>::min()),
                                 static_cast<double>(std::numeric_limits<Integer>::max())};
            });
    }
}

}  // namespace tactus::detail
