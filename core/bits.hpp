// Bit streams, lowest bit first, and the variable-length codes that deltas are written in.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <tactus/core/bytes.hpp>

namespace tactus {

/// The lowest `count` bits, for a count from 0 to 64.
constexpr std::uint64_t low_mask(int count) {
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

constexpr std::uint64_t bit_at(int index) {
    return std::uint64_t{1} << index;
}

/// Maps 0, -1, 1, -2 ... to 0, 1, 2, 3 ..., so that small differences get short codes.
constexpr std::uint32_t zigzag(std::int32_t value) {
    return (static_cast<std::uint32_t>(value) << 1) ^ static_cast<std::uint32_t>(value >> 31);
}

constexpr std::int32_t unzigzag(std::uint32_t code) {
    return static_cast<std::int32_t>((code >> 1) ^ (0 - (code & 1)));
}

/// The indices of the set bits, lowest first: `for (int index : SetBits{mask})`.
struct SetBits {
    std::uint64_t mask = 0;

    constexpr SetBits begin() const { return *this; }
    constexpr SetBits end() const { return {}; }
    constexpr int operator*() const { return std::countr_zero(mask); }
    constexpr void operator++() { mask &= mask - 1; }
    friend constexpr bool operator==(SetBits, SetBits) = default;
};

/// A Rice quotient this large is an outlier, and the value is written with its length instead.
inline constexpr int rice_escape = 8;

/// Writes bits through a ByteWriter, which holds them all after `align`.
class BitWriter {
public:
    explicit BitWriter(ByteWriter& out) : out_(out) {}

    /// Writes `value`, which must fit in `count` bits, at most 32.
    void bits(std::uint32_t value, int count) {
        pending_ |= std::uint64_t{value} << pending_count_;
        pending_count_ += count;
        if (pending_count_ >= 32) {
            out_.u32(pending_);
            pending_ >>= 32;
            pending_count_ -= 32;
        }
    }

    /// For small values: the bit length in unary, then all bits below the top one.
    void gamma(std::uint32_t value) {
        const int length = static_cast<int>(std::bit_width(value));
        bits(0, length);
        bits(1, 1);
        below_top_bit(value, length);
    }

    /// For values that may be large: the bit length as `gamma`, then all bits below the top one.
    void with_length(std::uint32_t value) {
        const int length = static_cast<int>(std::bit_width(value));
        gamma(static_cast<std::uint32_t>(length));
        below_top_bit(value, length);
    }

    /// For values near 2^`order`: the rest in unary, then the low `order` bits.
    void rice(std::uint32_t value, int order) {
        const std::uint32_t quotient = value >> order;
        if (quotient < rice_escape) [[likely]] {
            const int prefix = static_cast<int>(quotient) + 1;
            const auto low = static_cast<std::uint32_t>(value & low_mask(order));
            bits((low << prefix) | (1U << quotient), prefix + order);
            return;
        }
        const int length = static_cast<int>(std::bit_width(value));
        bits(0, rice_escape);
        bits(static_cast<std::uint32_t>(length - 1), 5);
        below_top_bit(value, length);
    }

    /// Pads to a whole byte.
    void align() {
        for (; pending_count_ > 0; pending_count_ -= 8) {
            out_.u8(pending_);
            pending_ >>= 8;
        }
        pending_count_ = 0;
    }

private:
    void below_top_bit(std::uint32_t value, int length) {
        const int count = std::max(length - 1, 0);
        bits(static_cast<std::uint32_t>(value & low_mask(count)), count);
    }

    ByteWriter& out_;
    std::uint64_t pending_ = 0;
    int pending_count_ = 0;
};

/// Reads what BitWriter wrote. Past the end it reads zeros, and `align` fails the ByteReader.
class BitReader {
public:
    explicit BitReader(ByteReader& in) : in_(in) { start(); }

    std::uint32_t bits(int count) {
        const std::uint64_t value = peek() & low_mask(count);
        position_ += static_cast<std::size_t>(count);
        return static_cast<std::uint32_t>(value);
    }

    std::uint32_t gamma() {
        const auto length = static_cast<std::uint32_t>(std::countr_zero(peek()));
        position_ += length + 1;
        return with_top_bit(length);
    }

    std::uint32_t with_length() { return with_top_bit(gamma()); }

    std::uint32_t rice(int order) {
        const int quotient = std::countr_zero(peek());
        if (quotient < rice_escape) [[likely]] {
            position_ += static_cast<std::size_t>(quotient) + 1;
            return (static_cast<std::uint32_t>(quotient) << order) | bits(order);
        }
        position_ += rice_escape;
        return with_top_bit(bits(5) + 1);
    }

    /// Skips to a whole byte, and moves the ByteReader there.
    void align() {
        in_.bytes((position_ + 7) / 8);
        start();
    }

    void fail() { position_ = data_.size() * 8 + 1; }

private:
    void start() {
        data_ = in_.rest();
        position_ = 0;
        tail_start_ = data_.size() - std::min<std::size_t>(data_.size(), 8);
        tail_ = data_.size() >= 8 ? load<std::uint64_t>(data_.data() + tail_start_) : 0;
        for (std::size_t index = 0; data_.size() < 8 && index < data_.size(); ++index) {
            tail_ |= std::uint64_t{data_[index]} << (8 * index);
        }
    }

    /// At least the next 57 bits.
    std::uint64_t peek() const {
        const std::size_t first = position_ / 8;
        std::uint64_t word = 0;
        if (first + 8 <= data_.size()) [[likely]] {
            word = load<std::uint64_t>(data_.data() + first);
        } else if (first < data_.size()) {
            word = tail_ >> (8 * (first - tail_start_));
        }
        return word >> (position_ % 8);
    }

    std::uint32_t with_top_bit(std::uint32_t length) {
        if (length > 32) {
            fail();
            return 0;
        }
        return length == 0 ? 0 : (1U << (length - 1)) | bits(static_cast<int>(length) - 1);
    }

    ByteReader& in_;
    Bytes data_;
    std::size_t position_ = 0;
    std::size_t tail_start_ = 0;
    std::uint64_t tail_ = 0;  ///< The last eight bytes, where a whole word could not be loaded.
};

}  // namespace tactus
