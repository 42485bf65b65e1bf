// Decodes a message that fits one 64-bit word and has no lists or floats, as most inputs do. A
// shard decodes one for every player at every step.
#pragma once

#include <vector>

#include <tactus/sim/schema/column.hpp>

namespace tactus::detail {

class WordDecoder {
public:
    /// One bit is kept above the last field, for checking its range.
    static constexpr std::size_t most_bits = 63;

    /// Call it for each of the message's columns, in order.
    void add(const Column& column, const LeafField& leaf) {
        const std::uint64_t mask = low_mask(column.code_bits());
        const Field field{bits_, mask, column.lowest_code(), std::int64_t{1} << column.shift(),
                          leaf.offset};
        const auto [low, high] = column.stored_range();
        if (column.lowest_code() * field.scale < low ||
            column.highest_code() * field.scale > high) {
            rounded_.emplace_back(field, column);
        } else {
            exact_[bytes_in(leaf.scalar) / 2].push_back(field);
        }
        if (mask != 0) {
            RangeCheck& check = checks_[checked_++ % 2];
            check.fields |= mask << bits_;
            check.headroom |= (mask - (std::int64_t{column.highest_code()} - column.lowest_code()))
                              << bits_;
            check.carries |= (mask + 1) << bits_;
        }
        bits_ += column.code_bits();
    }

    /// Writes the declared fields, and no other byte. False, with nothing written, if one is
    /// outside its range.
    bool decode(std::uint64_t word, std::uint8_t* object) const {
        if ((checks_[0].overflows(word) | checks_[1].overflows(word)) != 0) {
            return false;
        }
        const auto decode_all = [&]<class Stored>(std::span<const Field> fields, Stored) {
            for (const Field& field : fields) {
                store(object + field.offset,
                      static_cast<Stored>(field.code_in(word) * field.scale));
            }
        };
        decode_all(exact_[0], std::uint8_t{});
        decode_all(exact_[1], std::uint16_t{});
        decode_all(exact_[2], std::uint32_t{});
        for (const auto& [field, column] : rounded_) {
            column.write(object, static_cast<Code>(field.code_in(word)));
        }
        return true;
    }

private:
    struct Field {
        std::uint64_t first_bit;
        std::uint64_t mask;
        std::int64_t lowest_code;
        std::int64_t scale;
        std::size_t offset;

        std::int64_t code_in(std::uint64_t word) const {
            return lowest_code + static_cast<std::int64_t>(word >> first_bit & mask);
        }
    };

    /// Checks every second field at once. Each is raised by what its highest code lacks of all
    /// ones, so one that is too high carries into the gap where its neighbour was.
    struct RangeCheck {
        std::uint64_t fields = 0;
        std::uint64_t headroom = 0;
        std::uint64_t carries = 0;

        std::uint64_t overflows(std::uint64_t word) const {
            return ((word & fields) + headroom) & carries;
        }
    };

    std::array<RangeCheck, 2> checks_;
    std::array<std::vector<Field>, 3> exact_;  ///< Those of one, two and four bytes.
    /// Those whose end codes lie a little outside their range, and so must be clamped.
    std::vector<std::pair<Field, Column>> rounded_;
    std::uint64_t bits_ = 0;
    int checked_ = 0;
};

}  // namespace tactus::detail
