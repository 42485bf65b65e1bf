// The C API's rays, sweeps and walks through the level that a client is on.
#include <cmath>

#include <tactus/capi/handles.hpp>
#include <tactus/sim/geometry/character.hpp>
#include <tactus/sim/geometry/real.hpp>

namespace tactus::detail::capi {
namespace {

/// In metres. Two such lengths add up to what a Fixed still holds.
constexpr float farthest = 16000;
constexpr float largest_radius = 256;
constexpr float fastest_walk = 1000;

/// Not-a-number becomes the least.
Fixed fixed_within(float number, float least, float most) {
    return Fixed::from_double(number >= least ? std::min(number, most) : least);
}

/// None if it is null, or a part is beyond the limit or not a number.
std::optional<Vec3> vector_within(const float* parts, float limit) {
    const auto is_within_limit = [&](float part) { return std::abs(part) <= limit; };
    if (parts == nullptr || !std::all_of(parts, parts + 3, is_within_limit)) {
        return {};
    }
    return Real3{parts[0], parts[1], parts[2]}.to_fixed();
}

std::optional<Capsule> capsule_in(const tactus_capsule* given) {
    const auto from = given != nullptr ? vector_within(given->from, farthest) : std::nullopt;
    const auto to = given != nullptr ? vector_within(given->to, farthest) : std::nullopt;
    if (!from || !to) {
        return {};
    }
    return Capsule{*from, *to, fixed_within(given->radius, 0, largest_radius)};
}

bool copy_contact(const std::optional<Contact>& contact, tactus_contact* out) {
    if (contact && out != nullptr) {
        out->distance = to_float(contact->distance);
        copy_vector(contact->point, out->point);
        copy_vector(contact->normal, out->normal);
    }
    return contact.has_value();
}

Character character_in(const tactus_character& given) {
    constexpr float thinnest = 0.01F;
    const Fixed radius = fixed_within(given.radius, thinnest, largest_radius);
    const auto height = [&](float metres) {
        return std::max(fixed_within(metres, 0, 2 * largest_radius), radius * 2);
    };
    return {.radius = radius,
            .height = height(given.height),
            .crouched_height = height(given.crouched_height),
            .step_height = fixed_within(given.step_height, 0, largest_radius),
            .steepest = Angle::degrees(fixed_within(given.steepest, 0, 90))};
}

}  // namespace
}  // namespace tactus::detail::capi

using namespace tactus;
using namespace tactus::detail;
using namespace tactus::detail::capi;

int32_t tactus_client_raycast(const tactus_client* client, const float origin[3],
                              const float direction[3], float range, tactus_contact* out) {
    const std::optional<Vec3> start = vector_within(origin, farthest);
    if (map_of(client) == nullptr || !start || direction == nullptr) {
        return 0;
    }
    const Real3 way{direction[0], direction[1], direction[2]};
    const Vec3 unit = std::isfinite(length(way)) ? way.unit().to_fixed() : Vec3{};
    const Ray ray{*start, unit, fixed_within(range, 0, farthest)};
    return unit != Vec3{} && copy_contact(map_of(client)->level().raycast(ray), out);
}

int32_t tactus_client_sweep(const tactus_client* client, const tactus_capsule* capsule,
                            const float displacement[3], tactus_contact* out) {
    const std::optional<Capsule> shape = capsule_in(capsule);
    const std::optional<Vec3> way = vector_within(displacement, farthest);
    return map_of(client) != nullptr && shape && way &&
           copy_contact(map_of(client)->level().sweep(*shape, *way), out);
}

int32_t tactus_client_overlaps(const tactus_client* client, const tactus_capsule* capsule) {
    const std::optional<Capsule> shape = capsule_in(capsule);
    return map_of(client) != nullptr && shape && map_of(client)->level().overlaps(*shape);
}

int32_t tactus_client_walk(const tactus_client* client, tactus_character* character,
                           float seconds) {
    if (map_of(client) == nullptr || character == nullptr) {
        return 0;
    }
    std::optional<Vec3> feet = vector_within(character->feet, farthest);
    const std::optional<Vec3> velocity = vector_within(character->velocity, fastest_walk);
    const Fixed dt = fixed_within(seconds, 0, 1);
    if (!feet || !velocity || dt == 0) {
        return 0;
    }
    CharacterState state{.velocity = *velocity,
                         .is_grounded = character->is_grounded != 0,
                         .wants_to_crouch = character->wants_to_crouch != 0,
                         .is_crouched = character->is_crouched != 0};
    map_of(client)->level().walk(character_in(*character), *feet, state, dt);
    copy_vector(*feet, character->feet);
    copy_vector(state.velocity, character->velocity);
    character->is_grounded = state.is_grounded;
    character->is_crouched = state.is_crouched;
    return 1;
}
