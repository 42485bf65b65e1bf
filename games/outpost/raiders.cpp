// Raiders find their way by the navmesh, and keep to the ground by a ray.
#include "outpost.hpp"

namespace tactus::outpost {
namespace {

/// Each thinks once in this many steps, and walks straight on in between.
constexpr int steps_in_a_thought = 12;

/// One draw to a statement, since compilers differ in which operand they work out first.
Vec3 random_offset(const Referee<Outpost>& referee, Fixed least, Fixed most) {
    const Fixed distance = referee.random().between(least, most);
    return direction(referee.random().angle()) * distance;
}

// In metres.
constexpr Fixed roaming_range = 45;
constexpr Fixed sight_range = 22;
constexpr Fixed striking_range = 1.6;

Vec3 camp_of(const Referee<Outpost>& referee, const Raider& raider) {
    const std::span<const Marker> camps = referee.level().markers("camp");
    return camps.empty() ? Vec3{} : camps[raider.camp % camps.size()].position;
}

Vec3 on_the_ground(const Level& level, Vec3 place, Fixed from_above) {
    const Ray down{place + Vec3{0, from_above, 0}, {0, -1, 0}, 2 * from_above + 1};
    const Fixed distance = level.clear_distance(down);
    return distance < down.range ? down.at(distance) : place;
}

void come_back(const Referee<Outpost>& referee, const Entity<Raider>& raider) {
    const Vec3 camp = camp_of(referee, *raider);
    const Vec3 near = camp + random_offset(referee, 0, 6);
    *raider = {.position = on_the_ground(referee.level(),
                                         referee.nearest_walkable(near, 2).value_or(camp), 1),
               .alive = true,
               .health = 60,
               .camp = raider->camp};
    referee.teleport(raider.id());
}

EntityId nearest_prey(const Referee<Outpost>& referee, Vec3 here) {
    EntityId prey;
    Fixed range = sight_range;
    for (const Entity<const Soldier> soldier : referee.all<Soldier>()) {
        if (soldier->alive && !soldier->rides && is_within(here, soldier->position, range)) {
            prey = soldier.id();
            range = length(soldier->position - here);
        }
    }
    return prey;
}

void plan(const Referee<Outpost>& referee, Raider& raider) {
    raider.prey = nearest_prey(referee, raider.position);
    raider.plans_at = referee.after(1);
    if (!raider.prey && raider.next_corner < raider.corners.size()) {
        return;
    }
    const Vec3 goal = raider.prey
                          ? referee.pose_of(raider.prey).position
                          : camp_of(referee, raider) + random_offset(referee, 5, roaming_range);
    if (const std::optional<Path> path = referee.find_path(raider.position, goal)) {
        raider.corners = path->corners;
        raider.next_corner = 0;
    } else {
        raider.plans_at = referee.now();
    }
}

/// True while it is near enough to its prey to stand and strike.
bool strike(const Referee<Outpost>& referee, const Entity<Raider>& raider) {
    const Entity<Soldier> prey = referee.find<Soldier>(raider->prey);
    const Vec3 chest{0, 1, 0};
    if (!prey || !prey->alive || prey->rides ||
        !is_within(raider->position, prey->position, striking_range) ||
        !referee.level().line_of_sight(raider->position + chest, prey->position + chest)) {
        return false;
    }
    if (referee.now() >= raider->ready_at) {
        raider->ready_at = referee.after(1);
        hurt(referee, raider.id(), prey.id(), referee.rules().raider_damage);
    }
    return true;
}

void set_stride(const Referee<Outpost>& referee, Raider& raider) {
    const Vec3 corner = raider.corners[raider.next_corner];
    const Vec3 way{corner.x - raider.position.x, 0, corner.z - raider.position.z};
    const Fixed reach = referee.rules().raider_speed * referee.dt() * steps_in_a_thought;
    if (is_within(way, {}, reach)) {
        ++raider.next_corner;
    }
    const Vec3 next =
        on_the_ground(referee.level(), raider.position + clamp_length(way, reach), 1.2);
    raider.stride = (next - raider.position) / steps_in_a_thought;
    raider.yaw = way == Vec3{} ? raider.yaw : atan2(way.x, way.z);
}

void think(const Referee<Outpost>& referee, const Entity<Raider>& raider) {
    raider->stride = {};
    if (!raider->alive && referee.now() >= raider->ready_at) {
        come_back(referee, raider);
    }
    if (raider->alive && referee.now() >= raider->plans_at) {
        plan(referee, *raider);
    }
    if (raider->alive && !strike(referee, raider) && raider->next_corner < raider->corners.size()) {
        set_stride(referee, *raider);
    }
}

}  // namespace

void run_raiders(const Referee<Outpost>& referee) {
    const auto turn = static_cast<int>(referee.now().number % steps_in_a_thought);
    for (const Entity<Raider> raider : referee.each<Raider>()) {
        if (raider.id().slot % steps_in_a_thought == turn) {
            think(referee, raider);
        }
        raider->position += raider->stride;
    }
}

}  // namespace tactus::outpost
