#include <algorithm>
#include <utility>

#include "arena.hpp"

namespace tactus::arena {
namespace {

/// Degrees a second.
constexpr Fixed aiming_turn_rate = 720;
constexpr Fixed running_turn_rate = 240;

/// A longer gap between two thoughts is a hitch, and is not made up.
constexpr std::int64_t most_steps_a_thought = 4;

Angle bearing(Vec3 offset) {
    return atan2(offset.x, offset.z);
}

/// True once it is there.
bool turn_toward(Angle& angle, Angle wanted, Angle most) {
    angle += std::clamp(wanted - angle, -most, most);
    return angle == wanted;
}

}  // namespace

Input Arena::Bot::think(const Scene<Arena>& scene, Random& random) {
    input_.jump = false;
    input_.fire = false;
    const Step now = scene.now();
    const auto steps = static_cast<int>(
        std::clamp<std::int64_t>(now - std::exchange(thought_at_, now), 1, most_steps_a_thought));
    const Entity<const Player> self = scene.avatar<Player>();
    if (!self || !self->alive) {
        return input_;
    }
    const Ray path{self->position + Vec3{0, 0.5, 0}, direction(course_), 1};
    if (now >= next_course_ || scene.level().clear_distance(path) < path.range) {
        choose_course(scene, *self, random);
    }
    course_ += Angle::from_raw(swerve_.raw * steps);
    if (now >= next_jump_) {
        input_.jump = true;
        next_jump_ = scene.after(random.between(Fixed{1}, Fixed{4}));
    }

    if (now >= next_target_) {
        choose_target(scene, self, random);
    }
    if (aim(scene, *self, scene.dt() * steps) && now >= fire_at_) {
        input_.fire = true;
        target_ = {};
        fire_at_ = scene.after(60);
    }
    input_.forward = cos(course_ - input_.yaw);
    input_.right = sin(course_ - input_.yaw);
    return input_;
}

void Arena::Bot::choose_course(const Scene<Arena>& scene, const Player& self, Random& random) {
    next_course_ = scene.after(random.between(Fixed{0.7}, Fixed{2}));
    course_ = random.angle();
    swerve_ = Angle::degrees(random.between(Fixed{-90}, Fixed{90}) * scene.dt());
    gaze_ = Angle::degrees(random.between(-15, 15));

    const bool needs_ammo = self.ammo < scene.rules().max_ammo / 4;
    if (!needs_ammo && self.health > scene.rules().max_health / 2) {
        return;
    }
    Fixed nearest = extent;
    for (const Entity<const Pickup> pickup : scene.all<Pickup>()) {
        const Vec3 offset = pickup->position - self.position;
        if (pickup->available && needs_ammo == (pickup->supply == Supply::ammo) &&
            length(offset) < nearest && abs(offset.y) < 1 &&
            scene.level().line_of_sight(self.position + Vec3{0, 0.5, 0}, pickup->position)) {
            nearest = length(offset);
            course_ = bearing(offset);
            swerve_ = {};
        }
    }
}

void Arena::Bot::choose_target(const Scene<Arena>& scene, const Entity<const Player>& self,
                               Random& random) {
    next_target_ = scene.after(random.between(Fixed{0.7}, Fixed{1.2}));
    fire_at_ = scene.after(random.between(Fixed{0.25}, Fixed{0.4}));
    // Off by enough that some shots miss, and many pass close to an edge.
    aim_offset_ = {random.between(Fixed{-0.6}, Fixed{0.6}), random.between(Fixed{0.3}, Fixed{1.9}),
                   random.between(Fixed{-0.6}, Fixed{0.6})};
    target_ = {};
    Fixed nearest = scene.rules().weapon_range;
    for (const Entity<const Player> other : scene.all<Player>()) {
        const Fixed distance = length(other->position - self->position);
        if (other.id() != self.id() && other->alive && distance < nearest &&
            scene.level().line_of_sight(self->eye(), other->eye())) {
            nearest = distance;
            target_ = other.id();
        }
    }
}

bool Arena::Bot::aim(const Scene<Arena>& scene, const Player& self, Fixed seconds) {
    const Entity<const Player> target = scene.find<Player>(target_);
    if (!target || !target->alive) {
        const Angle most = Angle::degrees(running_turn_rate * seconds);
        turn_toward(input_.yaw, course_, most);
        turn_toward(input_.pitch, gaze_, most);
        return true;
    }
    const Vec3 offset = target->position + aim_offset_ - self.eye();
    const Angle most = Angle::degrees(aiming_turn_rate * seconds);
    turn_toward(input_.pitch, atan2(offset.y, length({offset.x, 0, offset.z})), most);
    return turn_toward(input_.yaw, bearing(offset), most);
}

}  // namespace tactus::arena
