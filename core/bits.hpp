// Bit streams, lowest bit first, and the variable-length codes that deltas are written in.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <tactus/core/bytes.hpp>

namespace tactus {

constexpr std::uint64_t bit_at(int index) {
    return std::uint64_t{1} << index;
}

}  // namespace tactus

namespace tactus::detail {

/// The lowest `count` bits, for a count from 0 to 64.
constexpr std::uint64_t low_mask(int count) {
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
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

/// The lowest `count` bits of a word.
struct BitCode {
    static constexpr unsigned most_bits = 56;

    std::uint64_t bits = 0;
    unsigned count = 0;

    constexpr BitCode then(BitCode next) const {
        return {bits | next.bits << count, count + next.count};
    }
};

constexpr BitCode below_top_bit(std::uint32_t value) {
    const auto count = static_cast<unsigned>(std::bit_width(value | 1U)) - 1;
    return {value & ((std::uint64_t{1} << count) - 1), count};
}

/// For values below 2^28: the bit length in unary, then all bits below the top one.
constexpr BitCode gamma_code(std::uint32_t value) {
    const auto length = static_cast<unsigned>(std::bit_width(value));
    return BitCode{std::uint64_t{1} << length, length + 1}.then(below_top_bit(value));
}

/// For values that may be large: the bit length as a gamma code, then all bits below the top one.
constexpr BitCode length_code(std::uint32_t value) {
    return gamma_code(static_cast<std::uint32_t>(std::bit_width(value))).then(below_top_bit(value));
}

/// For values near 2^`order`: the rest in unary, then the low `order` bits.
constexpr BitCode rice_code(std::uint32_t value, unsigned order) {
    const std::uint32_t quotient = value >> order;
    if (quotient < rice_escape) [[likely]] {
        const std::uint64_t low = value - (quotient << order);
        return {(2 * low + 1) << quotient, quotient + 1 + order};
    }
    const BitCode rest = below_top_bit(value);
    return BitCode{std::uint64_t{rest.count} << rice_escape, rice_escape + 5}.then(rest);
}

/// Writes bits through a ByteWriter, which has them all only after `align`.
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

    void put(BitCode code) {
        const int low = std::min(static_cast<int>(code.count), 32);
        bits(static_cast<std::uint32_t>(code.bits), low);
        bits(static_cast<std::uint32_t>(code.bits >> 32), static_cast<int>(code.count) - low);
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
        tail_ = little_endian(data_.subspan(tail_start_));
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

}  // namespace tactus::detail
