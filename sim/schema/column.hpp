// A column is a leaf field at a chosen precision. Snapshots, messages and the rewind buffer all
// turn structs into rows of 32-bit codes, one for each column, and work on those.
#pragma once

#include <algorithm>
#include <span>

#include <tactus/core/bits.hpp>
#include <tactus/sim/schema/layout.hpp>

namespace tactus::detail {

using Code = std::int32_t;

/// A fraction of the way from one snapshot to the next, in these parts. More is extrapolation.
inline constexpr int fraction_parts = 1024;

inline std::int32_t load_scalar(Scalar scalar, const std::uint8_t* at) {
    switch (scalar) {
        case Scalar::u8: return *at;
        case Scalar::i8: return load<std::int8_t>(at);
        case Scalar::u16: return load<std::uint16_t>(at);
        case Scalar::i16: return load<std::int16_t>(at);
        default: return load<std::int32_t>(at);
    }
}

inline void store_scalar(Scalar scalar, std::uint8_t* at, std::int32_t value) {
    switch (scalar) {
        case Scalar::u8:
        case Scalar::i8: *at = static_cast<std::uint8_t>(value); break;
        case Scalar::u16:
        case Scalar::i16: store(at, static_cast<std::uint16_t>(value)); break;
        default: store(at, value);
    }
}

enum class Precision : std::uint8_t { declared, exact };

class Column {
public:
    Column(const LeafField& leaf, int leaf_index, Precision precision);

    /// The object's value, clamped to the range and rounded to the precision.
    Code read(const std::uint8_t* object) const {
        if (scalar_ == Scalar::f32) [[unlikely]] {
            return code_of_real(load<float>(object + offset_));
        }
        return code_of(load_scalar(scalar_, object + offset_));
    }

    /// `read` for `count` consecutive objects, into the same place of consecutive rows.
    void read_many(const std::uint8_t* objects, std::size_t object_size, int count, Code* rows,
                   std::size_t row_size) const;

    /// Any code is safe: the stored value is clamped to the range.
    void write(std::uint8_t* object, Code code) const {
        if (scalar_ == Scalar::f32) [[unlikely]] {
            store(object + offset_, real_of(code));
        } else {
            write_stored(object, std::int64_t{code} << shift_);
        }
    }

    /// Writes the value `fraction` of the way between two codes. A column that does not blend
    /// keeps `from` until the fraction is whole.
    void write_blend(std::uint8_t* object, Code from, Code to, int fraction) const;

    /// For the first of a blended Quat's four columns: as `write_blend`, for them all.
    void write_rotation(std::uint8_t* object, const Code* from, const Code* to, int fraction) const;

    /// The difference of two codes, and its inverse. For an angle it is the short way round.
    Code difference(Code to, Code from) const { return wrap(std::int64_t{to} - from); }
    Code sum(Code from, Code difference) const { return wrap(std::int64_t{from} + difference); }

    /// Whether `read` could have given this code.
    bool accepts(Code code) const;

    Code lowest_code() const { return lowest_code_; }
    Code highest_code() const { return highest_code_; }
    std::pair<std::int32_t, std::int32_t> stored_range() const { return {low_, high_}; }
    /// Low bits of the stored value that a code lacks, and high bits of a code that an angle does.
    int shift() const { return shift_; }
    int unused_bits() const { return wrap_shift_; }
    int code_bits() const { return code_bits_; }
    int leaf() const { return leaf_; }
    bool blends() const { return blend_ != Blend::none; }
    bool blends_as_rotation() const { return blend_ == Blend::rotation; }
    bool rewound() const { return rewound_; }

private:
    Code wrap(std::int64_t code) const {
        return static_cast<Code>(static_cast<std::uint64_t>(code) << wrap_shift_) >> wrap_shift_;
    }

    Code code_of(std::int32_t stored) const {
        const std::int64_t half = (std::int64_t{1} << shift_) >> 1;
        return static_cast<Code>((std::clamp(stored, low_, high_rounded_) + half) >> shift_);
    }

    void write_stored(std::uint8_t* object, std::int64_t stored) const {
        const auto clamped = static_cast<Code>(std::clamp<std::int64_t>(stored, low_, high_));
        store_scalar(scalar_, object + offset_, clamped);
    }

    Code code_of_real(float value) const;
    float real_of(Code code) const;

    std::uint32_t offset_;
    Scalar scalar_;
    Blend blend_;
    std::uint8_t shift_ = 0;       ///< Low bits that the precision drops.
    std::uint8_t wrap_shift_ = 0;  ///< High bits that an angle's code does not have.
    std::uint8_t code_bits_ = 32;
    bool rewound_;
    bool is_verbatim_ = false;  ///< The code is what is stored: nothing to clamp or round.
    std::uint16_t leaf_;
    std::int32_t low_ = 0;  ///< The range as stored.
    std::int32_t high_ = 0;
    std::int32_t high_rounded_ = 0;  ///< `high_`, less if that would round up to a whole turn.
    Code lowest_code_ = INT32_MIN;
    Code highest_code_ = INT32_MAX;
    float real_low_ = 0;
    float real_high_ = 0;
    float real_quantum_ = 0;  ///< Zero: the code is the float's own bits.
};

using Columns = std::span<const Column>;

inline void read_row(Columns columns, const std::uint8_t* object, Code* row) {
    for (const Column& column : columns) {
        *row++ = column.read(object);
    }
}

/// `read_row` for `count` consecutive objects.
inline void read_rows(Columns columns, const std::uint8_t* objects, std::size_t object_size,
                      int count, Code* rows) {
    for (const Column& column : columns) {
        column.read_many(objects, object_size, count, rows++, columns.size());
    }
}

inline void write_row(Columns columns, const Code* row, std::uint8_t* object) {
    for (const Column& column : columns) {
        column.write(object, *row++);
    }
}

}  // namespace tactus::detail
