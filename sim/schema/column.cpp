#include <cmath>

#include <tactus/core/cpu_features.hpp>
#include <tactus/core/rotation.hpp>
#include <tactus/sim/schema/column.hpp>

namespace tactus::detail {
namespace {

/// Calls `visit` with a value of the type that a scalar is stored as. A float counts as its bits.
auto with_type_of(Scalar scalar, auto visit) {
    switch (scalar) {
        case Scalar::u8: return visit(std::uint8_t{});
        case Scalar::i8: return visit(std::int8_t{});
        case Scalar::u16: return visit(std::uint16_t{});
        case Scalar::i16: return visit(std::int16_t{});
        default: return visit(std::int32_t{});
    }
}

std::int32_t stored_bound(double value) {
    return static_cast<std::int32_t>(std::clamp<double>(std::round(value), INT32_MIN, INT32_MAX));
}

}  // namespace

Column::Column(const LeafField& leaf, int leaf_index, Precision precision)
    : offset_(leaf.offset),
      scalar_(leaf.scalar),
      blend_(leaf.blend),
      rewound_(leaf.rewound),
      leaf_(static_cast<std::uint16_t>(leaf_index)) {
    const double step = precision == Precision::declared ? leaf.precision : 0;
    if (scalar_ == Scalar::f32) {
        real_low_ = static_cast<float>(leaf.min);
        real_high_ = static_cast<float>(leaf.max);
        real_quantum_ = static_cast<float>(step);
        if (real_quantum_ > 0) {
            lowest_code_ = code_of_real(real_low_);
            highest_code_ = code_of_real(real_high_);
        }
    } else {
        const bool unordered =
            leaf.value_type == ValueType::bits || leaf.value_type == ValueType::entity;
        low_ = unordered ? INT32_MIN : stored_bound(leaf.min * leaf.scale());
        high_ = unordered ? INT32_MAX : stored_bound(leaf.max * leaf.scale());
        // The largest power of two that is at least as fine as asked: rounding is then a shift.
        const auto stored_step =
            static_cast<std::uint32_t>(stored_bound(std::floor(step * leaf.scale())));
        shift_ = static_cast<std::uint8_t>(std::bit_width(stored_step | 1U) - 1);
        high_rounded_ = high_;
        if (leaf.value_type == ValueType::angle) {
            wrap_shift_ = static_cast<std::uint8_t>(16 + shift_);
            high_ = std::min<std::int32_t>(high_, INT16_MAX);
            high_rounded_ = std::min(high_, (INT16_MAX >> shift_) << shift_);
        }
        lowest_code_ = code_of(low_);
        highest_code_ = code_of(high_);
        const auto spans = [&]<class Stored>(Stored) {
            return low_ == std::numeric_limits<Stored>::min() &&
                   high_ == std::numeric_limits<Stored>::max();
        };
        is_verbatim_ =
            shift_ == 0 && (leaf.value_type == ValueType::boolean || with_type_of(scalar_, spans));
    }
    const auto span = static_cast<std::uint32_t>(std::int64_t{highest_code_} - lowest_code_);
    code_bits_ = static_cast<std::uint8_t>(std::bit_width(span));
}

TACTUS_HOT void Column::read_many(const std::uint8_t* objects, std::size_t object_size, int count,
                                  Code* rows, std::size_t row_size) const {
    // A copy, so that the compiler knows the stores cannot change it, and one loop for each case.
    const Column column = *this;
    const auto read_all = [&](auto code_at) {
        const std::uint8_t* from = objects + column.offset_;
        TACTUS_UNROLL(4)
        for (int index = 0; index < count; ++index, from += object_size, rows += row_size) {
            *rows = code_at(from);
        }
    };
    if (scalar_ == Scalar::f32) {
        read_all([&](const std::uint8_t* at) { return code_of_real(load<float>(at)); });
        return;
    }
    with_type_of(scalar_, [&]<class Stored>(Stored) {
        if (is_verbatim_) {
            read_all([](const std::uint8_t* at) -> Code { return load<Stored>(at); });
        } else if (column.shift_ == 0) {
            read_all([&](const std::uint8_t* at) {
                return std::min<Code>(std::max<Code>(load<Stored>(at), column.low_),
                                      column.high_rounded_);
            });
        } else {
            read_all([&](const std::uint8_t* at) { return column.code_of(load<Stored>(at)); });
        }
    });
}

void Column::write_blend(std::uint8_t* object, Code from, Code to, int fraction) const {
    if (blend_ == Blend::none) {
        write(object, fraction < fraction_parts ? from : to);
    } else if (scalar_ == Scalar::f32) {
        double change = double{real_of(to)} - real_of(from);
        if (blend_ == Blend::angle) {
            change = std::remainder(change, 360);
        }
        double value = real_of(from) + change * fraction / fraction_parts;
        if (blend_ == Blend::angle) {
            value -= 360 * std::floor((value - real_low_) / 360);
        }
        store(object + offset_,
              static_cast<float>(std::clamp<double>(value, real_low_, real_high_)));
    } else {
        // Codes that a server made up may be far outside the range, and must not overflow.
        from = std::clamp(from, lowest_code_, highest_code_);
        to = std::clamp(to, lowest_code_, highest_code_);
        const std::int64_t steps =
            blend_ == Blend::angle ? difference(to, from) : std::int64_t{to} - from;
        const std::int64_t change = steps << shift_;
        const std::int64_t stored =
            (std::int64_t{from} << shift_) + change * fraction / fraction_parts;
        write_stored(object, blend_ == Blend::angle ? static_cast<std::int16_t>(stored) : stored);
    }
}

void Column::write_rotation(std::uint8_t* object, const Code* from, const Code* to,
                            int fraction) const {
    const auto quat_of = [&](const Code* codes) {
        const auto part = [&](int index) {
            return Fixed::from_raw(std::clamp(codes[index], lowest_code_, highest_code_) << shift_);
        };
        return Quat{part(0), part(1), part(2), part(3)};
    };
    store(object + offset_, blend(quat_of(from), quat_of(to), Fixed{fraction} / fraction_parts));
}

bool Column::accepts(Code code) const {
    if (scalar_ == Scalar::f32 && real_quantum_ == 0) {
        const auto value = std::bit_cast<float>(code);
        return value >= real_low_ && value <= real_high_;
    }
    return code >= lowest_code_ && code <= highest_code_;
}

Code Column::code_of_real(float value) const {
    value = std::clamp(std::isnan(value) ? 0.0F : value, real_low_, real_high_);
    return real_quantum_ > 0 ? stored_bound(double{value} / real_quantum_)
                             : std::bit_cast<Code>(value);
}

float Column::real_of(Code code) const {
    const float value =
        real_quantum_ > 0 ? static_cast<float>(code) * real_quantum_ : std::bit_cast<float>(code);
    return std::clamp(std::isnan(value) ? 0.0F : value, real_low_, real_high_);
}

}  // namespace tactus::detail
