// A level's queries that give a point and a normal, on its solids and its mesh alike.
#include <tactus/sim/geometry/obstacles.hpp>

namespace tactus {

using namespace detail;

std::optional<Contact> Level::raycast(const Ray& ray) const {
    const Fixed to_solids = source_.solids.empty() ? ray.range : distance_to_solids(ray);
    if (const auto hit = mesh_.raycast({ray.origin, ray.direction, to_solids})) {
        const Vec3 normal = normal_of(mesh_.triangles()[hit->triangle]);
        return Contact{hit->distance, ray.at(hit->distance),
                       dot(normal, ray.direction) > 0 ? -normal : normal};
    }
    if (to_solids >= ray.range) {
        return {};
    }
    // The face is the one, of those toward the ray, in whose plane the point most nearly lies.
    Contact contact{to_solids, ray.at(to_solids), -ray.direction};
    Fixed least = 0.01;
    each_solid_near(Box::around(contact.point, {least, least, least}), [&](const Box& solid) {
        for (int axis = 0; axis < 3 && distance_to_box(ray, solid) == to_solids; ++axis) {
            const bool rises = ray.direction[axis] > 0;
            const Fixed off = abs((rises ? solid.min : solid.max)[axis] - contact.point[axis]);
            if (ray.direction[axis] != 0 && off < least) {
                least = off;
                contact.normal = {};
                contact.normal[axis] = rises ? -1 : 1;
            }
        }
    });
    return contact;
}

std::optional<Contact> Level::sweep(const Capsule& capsule, Vec3 displacement) const {
    // A stretch at a time, since the box around a long slanting move holds most of the level.
    constexpr double stretch_metres = 8;
    const Real3 whole = Real3::of(displacement);
    const int stretches = 1 + static_cast<int>(length(whole) / stretch_metres);
    const Real3 each = whole * (1.0 / stretches);
    const RealCapsule start = RealCapsule::of(capsule);
    for (int index = 0; index < stretches; ++index) {
        if (const std::optional<Touch> touch =
                Obstacles(*this).sweep({start.axis.moved_by(each * index), start.radius}, each)) {
            // Rounded down, so that a shape which is moved that far does not overlap.
            const double distance = length(each) * (index + touch->share);
            return Contact{saturated(static_cast<std::int64_t>(distance * Fixed::one)),
                           touch->point.to_fixed(), touch->normal.to_fixed()};
        }
    }
    return {};
}

bool Level::overlaps(const Capsule& capsule) const {
    // What a sweep has left touching may have been rounded this far in.
    constexpr double rounding = 0.0001;
    const std::optional<Touch> touch = Obstacles(*this).overlap(RealCapsule::of(capsule));
    return touch && touch->depth > rounding;
}

void Level::walk(const Character& character, Vec3& feet, CharacterState& state, Fixed dt) const {
    feet = walk_among(*this, {}, character, feet, state, dt).feet;
}

void Level::move_on_mesh(const Box& box, Movement& movement) const {
    const Vec3 half = (box.max - box.min) / 2;
    const Vec3 start{box.min.x + half.x, box.min.y, box.min.z + half.z};
    const Character inside{.radius = std::min({half.x, half.y, half.z}),
                           .height = half.y * 2,
                           .step_height = half.y / 3};
    const Vec3 wanted = movement.travelled;
    const bool stands =
        wanted.y <= 0 && sweep(inside.at(start), {0, -inside.step_height / 8, 0}).has_value();
    CharacterState state{.velocity = wanted, .is_grounded = stands};
    movement.travelled = walk_among(*this, {}, inside, start, state, 1).feet - start;
    movement.landed = state.is_grounded;
    for (int axis = 0; axis < 3; ++axis) {
        movement.blocked[axis] = abs(state.velocity[axis]) < abs(wanted[axis]) * 0.5;
    }
    movement.blocked[1] = movement.blocked[1] || movement.landed;
}

}  // namespace tactus
