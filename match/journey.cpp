#include <tactus/core/bits.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/match/journey.hpp>

namespace tactus::detail {
namespace {

/// Some bits of an arrival serial. The lowest bit is always set, as in every serial.
struct SerialPart {
    int shift;
    int bits;

    std::uint64_t holding(std::uint64_t value) const { return (value & low_mask(bits)) << shift; }
    std::uint64_t of(std::uint64_t serial) const { return serial >> shift & low_mask(bits); }

    /// For a count that wraps.
    bool is_ahead(std::uint64_t serial, std::uint64_t other) const {
        const std::uint64_t lead = (of(serial) - of(other)) & low_mask(bits);
        return lead != 0 && lead < bit_at(bits - 1);
    }
};

constexpr SerialPart step_part{1, 22};
constexpr SerialPart epoch_part{23, 10};
constexpr SerialPart origin_part{33, 19};
constexpr SerialPart mark_part{52, 12};  ///< All ones.

}  // namespace

std::uint64_t arrival_serial(const SeatGrant& from, JourneyId journey) {
    return mark_part.holding(UINT64_MAX) | origin_part.holding(mix(from.serial)) |
           epoch_part.holding(journey.epoch) |
           step_part.holding(static_cast<std::uint64_t>(journey.step.number)) | 1;
}

bool is_arrival_serial(std::uint64_t serial) {
    return mark_part.of(serial) == low_mask(mark_part.bits);
}

bool is_later_arrival(std::uint64_t serial, std::uint64_t other) {
    if (!is_arrival_serial(serial) || !is_arrival_serial(other) ||
        origin_part.of(serial) != origin_part.of(other)) {
        return false;
    }
    return epoch_part.of(serial) == epoch_part.of(other) ? step_part.is_ahead(serial, other)
                                                         : epoch_part.is_ahead(serial, other);
}

}  // namespace tactus::detail
