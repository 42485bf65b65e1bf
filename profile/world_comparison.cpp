#include <cmath>
#include <numbers>

#include <tactus/core/function_ref.hpp>
#include <tactus/profile/world_comparison.hpp>

namespace tactus::detail {
namespace {

using FieldVisitor = FunctionRef<void(FieldOfKind, double size)>;

/// What lies past a list's end is left over from earlier.
bool is_in_use(const LeafField& leaf, const std::uint8_t* entity) {
    return leaf.list_position < load<std::uint16_t>(entity + leaf.list_size_offset);
}

/// In the declared unit. What has no order is as far as 1 from anything else.
double distance_in(const LeafField& leaf, const std::uint8_t* first, const std::uint8_t* second) {
    const std::int32_t one = load_scalar(leaf.scalar, first + leaf.offset);
    const std::int32_t other = load_scalar(leaf.scalar, second + leaf.offset);
    if (one == other ||
        (leaf.list_position >= 0 && !(is_in_use(leaf, first) && is_in_use(leaf, second)))) {
        return 0;
    }
    switch (leaf.value_type) {
        case ValueType::entity: return 1;
        case ValueType::bits: return static_cast<std::int32_t>(std::int64_t{one} - other);
        case ValueType::angle: return std::remainder(leaf.get(first) - leaf.get(second), 360);
        default: return leaf.get(first) - leaf.get(second);
    }
}

/// The angle from one Quat to another, in degrees. A Quat and its negative are the same rotation.
double angle_between(std::span<const LeafField> parts, const std::uint8_t* first,
                     const std::uint8_t* second) {
    double apart = 0;
    double opposed = 0;
    for (const LeafField& part : parts) {
        apart = std::hypot(apart, part.get(first) - part.get(second));
        opposed = std::hypot(opposed, part.get(first) + part.get(second));
    }
    return 4 * std::asin(std::min({apart, opposed, 2.0}) / 2) * 180 / std::numbers::pi;
}

double distance_over(std::span<const LeafField> leaves, Audience audience,
                     const std::uint8_t* first, const std::uint8_t* second) {
    double squares = 0;
    for (std::size_t index = 0; index < leaves.size(); ++index) {
        const LeafField& leaf = leaves[index];
        if (leaf.audience <= audience && leaf.quat_part <= 0) {
            const double distance = leaf.quat_part == 0
                                        ? angle_between(leaves.subspan(index, 4), first, second)
                                        : distance_in(leaf, first, second);
            squares += distance * distance;
        }
    }
    return std::sqrt(squares);
}

void each_difference(const World& first, const World& second, int slot, Audience audience,
                     FieldVisitor visit) {
    const Kind* kind = first.map().pool_of_slot(slot).kind;
    const auto field_at = [&](int field) {
        return FieldOfKind{static_cast<std::uint16_t>(kind - first.map().game().kinds.data()),
                           static_cast<std::uint16_t>(field)};
    };
    if (!first.is_alive(slot) && !second.is_alive(slot)) {
        return;
    }
    if (!first.is_alive(slot) || !second.contains(first.id_of(slot))) {
        return visit(field_at(generation_column), 1);
    }
    if (first.header_of(slot).teleports != second.header_of(slot).teleports) {
        return visit(field_at(teleports_column), 1);
    }
    for (std::span<const LeafField> left = kind->layout().leaves; !left.empty();) {
        const int field = left.front().field;
        const auto end =
            std::ranges::find_if(left, [&](const LeafField& leaf) { return leaf.field != field; });
        const auto count = static_cast<std::size_t>(end - left.begin());
        const double size =
            distance_over(left.first(count), audience, first.stored(slot), second.stored(slot));
        if (size != 0) {
            visit(field_at(field), size);
        }
        left = left.subspan(count);
    }
}

}  // namespace

void WorldComparison::compare(int slot, Audience audience) const {
    each_difference(predicted_, actual_, slot, audience, [&](FieldOfKind field, double size) {
        for (MispredictionLog* log : logs_) {
            log->add(field, slot, step_, size);
        }
    });
}

void WorldComparison::note_changes(int slot, const World& start) const {
    each_difference(start, predicted_, slot, Audience::server, [&](FieldOfKind field, double) {
        for (MispredictionLog* log : logs_) {
            log->note_predicted(field);
        }
    });
}

void compare_whole_worlds(const World& guessed, const World& corrected, Step step,
                          MispredictionLogs logs) {
    const WorldComparison comparison(guessed, corrected, step, logs);
    for (int block = 0; block < guessed.map().blocks(); ++block) {
        for (const int index : SetBits{guessed.alive()[block] | corrected.alive()[block]}) {
            comparison.compare(block * block_slots + index, Audience::server);
            // The client's own rules made both worlds, so whatever differs is their work.
            comparison.note_changes(block * block_slots + index, corrected);
        }
    }
}

}  // namespace tactus::detail
