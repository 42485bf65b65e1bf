#include <algorithm>
#include <cmath>

#include <tactus/core/assert.hpp>
#include <tactus/core/fixed.hpp>
#include <tactus/sim/schema/column.hpp>
#include <tactus/sim/schema/layout.hpp>

namespace tactus::detail {

double LeafField::scale() const {
    switch (value_type) {
        case ValueType::fixed: return Fixed::one;
        case ValueType::angle: return 65536.0 / 360;
        default: return 1;
    }
}

double LeafField::get(const void* object) const {
    const auto* at = static_cast<const std::uint8_t*>(object) + offset;
    if (scalar == Scalar::f32) {
        return load<float>(at);
    }
    const std::int32_t stored = load_scalar(scalar, at);
    return value_type == ValueType::bits ? static_cast<std::uint32_t>(stored) : stored / scale();
}

void LeafField::set(void* object, double value) const {
    auto* at = static_cast<std::uint8_t*>(object) + offset;
    if (value_type == ValueType::angle) {
        value = std::remainder(value, 360);
    }
    value = std::clamp(value, min, max);
    if (scalar == Scalar::f32) {
        store(at, static_cast<float>(value));
    } else {
        store_scalar(scalar, at, static_cast<std::int32_t>(std::llround(value * scale())));
    }
}

std::optional<std::uint32_t> Layout::position_offset() const {
    const auto found = std::ranges::find(leaves, true, &LeafField::locates);
    return found == leaves.end() ? std::nullopt : std::optional(found->offset);
}

bool Layout::has_float_position() const {
    return std::ranges::any_of(leaves, [](const LeafField& leaf) {
        return leaf.locates && leaf.value_type == ValueType::real;
    });
}

void Layout::add_to(Hasher& hasher) const {
    hasher.add(name);
    for (const LeafField& leaf : leaves) {
        hasher.add(leaf.path);
        for (const double number :
             {leaf.min, leaf.max, leaf.precision, leaf.get(defaults.data())}) {
            hasher.add(std::bit_cast<std::uint64_t>(number));
        }
        for (const int option : {int(leaf.value_type), int(leaf.audience), int(leaf.blend),
                                 int(leaf.rewound), int(leaf.press), int(leaf.conflict)}) {
            hasher.add(option);
        }
        // Only where it is set, so that a game from before these keeps its build id.
        if (leaf.orients || leaf.attaches) {
            hasher.add(leaf.orients ? 1 : 2);
        }
    }
}

void bad_declaration(std::string_view type, std::string_view problem) {
    panic("the game's declaration of '" + std::string(type) +
          "' is wrong: " + std::string(problem));
}

}  // namespace tactus::detail
