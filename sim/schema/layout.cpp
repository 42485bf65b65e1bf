#include <algorithm>
#include <cmath>

#include <tactus/core/assert.hpp>
#include <tactus/core/fixed.hpp>
#include <tactus/sim/schema/column.hpp>
#include <tactus/sim/schema/layout.hpp>

namespace tactus::detail {

double Lane::scale() const {
    switch (meaning) {
        case Meaning::fixed: return Fixed::one;
        case Meaning::angle: return 65536.0 / 360;
        default: return 1;
    }
}

double Lane::get(const void* object) const {
    const auto* at = static_cast<const std::uint8_t*>(object) + offset;
    if (scalar == Scalar::f32) {
        return load<float>(at);
    }
    const std::int32_t stored = load_scalar(scalar, at);
    return meaning == Meaning::bits ? static_cast<std::uint32_t>(stored) : stored / scale();
}

void Lane::set(void* object, double value) const {
    auto* at = static_cast<std::uint8_t*>(object) + offset;
    if (meaning == Meaning::angle) {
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
    const auto found = std::ranges::find(lanes, true, &Lane::locates);
    return found == lanes.end() ? std::nullopt : std::optional(found->offset);
}

bool Layout::has_float_position() const {
    return std::ranges::any_of(
        lanes, [](const Lane& lane) { return lane.locates && lane.meaning == Meaning::real; });
}

void Layout::add_to(Hasher& hasher) const {
    hasher.add(name);
    for (const Lane& lane : lanes) {
        hasher.add(lane.path);
        for (const double number :
             {lane.min, lane.max, lane.precision, lane.get(defaults.data())}) {
            hasher.add(std::bit_cast<std::uint64_t>(number));
        }
        for (const int option : {int(lane.meaning), int(lane.audience), int(lane.blend),
                                 int(lane.rewound), int(lane.press), int(lane.conflict)}) {
            hasher.add(option);
        }
    }
}

void bad_declaration(std::string_view type, std::string_view problem) {
    panic("the game's declaration of '" + std::string(type) +
          "' is wrong: " + std::string(problem));
}

}  // namespace tactus::detail
