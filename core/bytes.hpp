// Reading and writing little-endian bytes. Running off the end sets a flag and touches nothing, so
// a parser reads straight through and asks `ok()` once.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

namespace tactus {

namespace detail {

static_assert(std::endian::native == std::endian::little, "Tactus needs a little-endian CPU");

}  // namespace detail

using Bytes = std::span<const std::uint8_t>;

inline std::string_view text_of(Bytes bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

namespace detail {

using MutableBytes = std::span<std::uint8_t>;

inline Bytes bytes_of(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

template <class T>
T load(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void store(void* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

/// Reads up to eight bytes as a little-endian number.
inline std::uint64_t little_endian(Bytes bytes) {
    if (bytes.size() >= 4) {
        const std::size_t rest = bytes.size() - 4;
        return load<std::uint32_t>(bytes.data()) |
               std::uint64_t{load<std::uint32_t>(bytes.data() + rest)} << (8 * rest);
    }
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        value |= std::uint64_t{bytes[index]} << (8 * index);
    }
    return value;
}

/// The number nearest to `nearby` whose low `bits` bits are `low`. The wire carries low bits only.
constexpr std::uint64_t expand_low_bits(std::uint64_t low, int bits, std::uint64_t nearby) {
    const int unused = 64 - bits;
    return nearby + (static_cast<std::int64_t>((low - nearby) << unused) >> unused);
}

class ByteWriter {
public:
    explicit ByteWriter(MutableBytes buffer)
        : first_(buffer.data()), next_(first_), end_(first_ + buffer.size()) {}

    // Each writes the low bits of its argument.
    void u8(std::uint64_t value) { low_bytes<1>(value); }
    void u16(std::uint64_t value) { low_bytes<2>(value); }
    void u24(std::uint64_t value) { low_bytes<3>(value); }
    void u32(std::uint64_t value) { low_bytes<4>(value); }
    void u64(std::uint64_t value) { low_bytes<8>(value); }

    /// Seven bits a byte, lowest first.
    void varint(std::uint32_t value) {
        for (; value >= 0x80; value >>= 7) {
            u8(value | 0x80);
        }
        u8(value);
    }

    void bytes(Bytes data) {
        if (!data.empty() && fits(data.size())) {
            std::memcpy(std::exchange(next_, next_ + data.size()), data.data(), data.size());
        }
    }

    /// A length, then that many bytes.
    void sized_bytes(Bytes data) {
        varint(static_cast<std::uint32_t>(data.size()));
        bytes(data);
    }

    /// The unwritten part, for another writer to fill; `skip` then claims what it used.
    MutableBytes rest() const { return {next_, end_}; }
    void skip(std::size_t count) { next_ += fits(count) ? count : 0; }

    MutableBytes written() const { return {first_, next_}; }
    std::size_t size() const { return static_cast<std::size_t>(next_ - first_); }
    std::size_t room() const { return static_cast<std::size_t>(end_ - next_); }
    bool ok() const { return ok_; }

private:
    bool fits(std::size_t count) {
        if (count <= room()) [[likely]] {
            return true;
        }
        // With no room left, every later write fails by the same test.
        end_ = next_;
        ok_ = false;
        return false;
    }

    template <std::size_t Count>
    void low_bytes(std::uint64_t value) {
        if (fits(Count)) {
            std::memcpy(std::exchange(next_, next_ + Count), &value, Count);
        }
    }

    std::uint8_t* first_;
    std::uint8_t* next_;
    std::uint8_t* end_;
    bool ok_ = true;
};

class ByteReader {
public:
    explicit ByteReader(Bytes data) : rest_(data) {}

    std::uint8_t u8() { return low_bytes<std::uint8_t, 1>(); }
    std::uint16_t u16() { return low_bytes<std::uint16_t, 2>(); }
    std::uint32_t u24() { return low_bytes<std::uint32_t, 3>(); }
    std::uint32_t u32() { return low_bytes<std::uint32_t, 4>(); }
    std::uint64_t u64() { return low_bytes<std::uint64_t, 8>(); }

    std::uint32_t varint() {
        std::uint32_t value = 0;
        for (int shift = 0;; shift += 7) {
            const std::uint32_t byte = u8();
            if (shift == 28 && byte > 0x0f) {
                fail();  // The number has more than 32 bits.
                return 0;
            }
            value |= (byte & 0x7f) << shift;
            if (byte < 0x80) {
                return value;
            }
        }
    }

    Bytes bytes(std::size_t count) {
        if (count > rest_.size()) {
            fail();
            return {};
        }
        const Bytes taken = rest_.first(count);
        rest_ = rest_.subspan(count);
        return taken;
    }

    Bytes sized_bytes() { return bytes(varint()); }

    template <std::size_t Count>
    std::array<std::uint8_t, Count> array() {
        return low_bytes<std::array<std::uint8_t, Count>, Count>();
    }

    Bytes rest() const { return rest_; }
    bool at_end() const { return rest_.empty(); }
    bool ok() const { return ok_; }

    /// True if everything was read, and no more.
    bool finished() const { return ok_ && at_end(); }

    /// Marks the input as bad, for a parser that read a value which it cannot accept.
    void fail() {
        ok_ = false;
        rest_ = {};
    }

private:
    template <class T, std::size_t Count>
    T low_bytes() {
        T value{};
        if (const Bytes taken = bytes(Count); !taken.empty()) {
            std::memcpy(&value, taken.data(), Count);
        }
        return value;
    }

    Bytes rest_;
    bool ok_ = true;
};

}  // namespace detail

}  // namespace tactus
