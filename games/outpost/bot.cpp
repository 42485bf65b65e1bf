#include "outpost.hpp"

namespace tactus::outpost {
namespace {

enum class Role : std::uint8_t { trucker, lift_rider, infantry };

/// Two seats in a row are on two teams.
Role role_of(Seat seat) {
    constexpr std::array roles{Role::trucker, Role::trucker, Role::lift_rider, Role::trucker,
                               Role::infantry};
    return roles[seat.index / team_count % roles.size()];
}

Vec3 flat(Vec3 way) {
    return {way.x, 0, way.z};
}

Angle bearing_of(Vec3 way) {
    return atan2(way.x, way.z);
}

/// Onto the nearest lift when it is down, and then to a place of its own there.
std::optional<Vec3> way_to_lift(const Scene<Outpost>& scene, const Soldier& self, Vec3 here) {
    std::optional<Vec3> way;
    Fixed nearest = 150;
    for (const Entity<const Lift> lift : scene.all<Lift>()) {
        const Vec3 offset = flat(lift->position - here);
        if (self.rides == lift.id() || length(offset) < nearest) {
            nearest = self.rides == lift.id() ? Fixed{} : length(offset);
            const bool must_wait = self.rides != lift.id() && lift->position.y > here.y + 0.3;
            const Vec3 own_place = direction(Angle::degrees(scene.seat().index * 67 % 360));
            way = must_wait ? offset - normalize(offset) * 4 : offset + own_place;
        }
    }
    return way;
}

}  // namespace

Input Outpost::Bot::think(const Scene<Outpost>& scene, Random& random) {
    input_ = {.yaw = input_.yaw, .pitch = input_.pitch};
    const Entity<const Soldier> self = scene.avatar<Soldier>();
    if (!self || !self->alive || self->truck_seat == 0) {
        waiting_since_ = moved_at_ = scene.now();
        next_stop_ = SIZE_MAX;
    }
    if (!self || !self->alive) {
        return input_;
    }
    const Entity<const Truck> truck = scene.find<Truck>(self->rides);
    if (truck && self->truck_seat == 1) {
        drive(scene, truck);
        return input_;
    }
    const Vec3 way = self->truck_seat == 0 ? way_on_foot(scene, self, random) : Vec3{};
    if (truck && self->truck_seat > 1 && !truck->riders[0] && scene.now() >= uses_at_) {
        input_.use = true;
        uses_at_ = scene.after(1);
    }
    if (!target_ && way != Vec3{}) {
        const Angle most = Angle::degrees(6);
        input_.yaw += std::clamp(bearing_of(way) - input_.yaw, -most, most);
    }
    shoot(scene, self, random);
    const Vec3 ahead = direction(input_.yaw);
    input_.forward = dot(way, ahead);
    input_.right = dot(way, {ahead.z, 0, -ahead.x});
    return input_;
}

/// At most 1 long.
Vec3 Outpost::Bot::way_on_foot(const Scene<Outpost>& scene, const Entity<const Soldier>& self,
                               Random& random) {
    const Vec3 here = scene.pose_of(self.id()).position;
    const Role role = role_of(scene.seat());
    std::optional<Vec3> way = role == Role::trucker      ? way_to_truck(scene, here)
                              : role == Role::lift_rider ? way_to_lift(scene, *self, here)
                                                         : std::nullopt;
    if (!way) {
        const std::span<const Marker> goals = scene.level().markers("goal");
        if (scene.now() >= new_goal_at_ && !goals.empty()) {
            goal_ = goals[random.below(goals.size())].position;
            new_goal_at_ = scene.after(random.between(15, 30));
        }
        way = flat(goal_ - here);
        input_.jump = random.below(240) == 0;
    }
    if (is_within(*way, {}, 0.3)) {
        return {};
    }
    return is_within(*way, {}, 3) ? clamp_length(*way, 1)
                                  : around_walls(scene, here, normalize(*way), random);
}

std::optional<Vec3> Outpost::Bot::way_to_truck(const Scene<Outpost>& scene, Vec3 here) {
    std::optional<Vec3> way;
    for (const Entity<const Truck> truck : scene.all<Truck>()) {
        const Vec3 offset = flat(truck->position - here);
        const bool has_room = std::ranges::count(truck->riders, EntityId{}) > 0;
        if (has_room && is_within(offset, {}, way ? length(*way) : Fixed{45})) {
            way = offset;
        }
    }
    if (way && is_within(*way, {}, 4) && scene.now() >= uses_at_) {
        input_.use = true;
        uses_at_ = scene.after(1);
    }
    return way;
}

Vec3 Outpost::Bot::around_walls(const Scene<Outpost>& scene, Vec3 here, Vec3 way, Random& random) {
    if (scene.now() >= looks_ahead_at_) {
        looks_ahead_at_ = scene.after(0.25);
        const auto wall = scene.level().raycast({here + Vec3{0, 0.9, 0}, way, 2.5});
        if (wall && wall->normal.y < 0.7) {
            const Vec3 along = normalize(cross(wall->normal, {0, 1, 0}));
            const Vec3 so_far = scene.now() < detour_until_ ? detour_ : way;
            detour_ = dot(along, so_far) < 0 ? -along : along;
            detour_until_ = scene.after(random.between(Fixed{0.5}, Fixed{1.2}));
        }
    }
    return scene.now() < detour_until_ ? detour_ : way;
}

/// It waits a little for passengers, and then follows the markers of the road.
void Outpost::Bot::drive(const Scene<Outpost>& scene, const Entity<const Truck>& truck) {
    const std::span<const Marker> road = scene.level().markers("road");
    const bool has_room = std::ranges::count(truck->riders, EntityId{}) > 1;
    if (road.empty() ||
        (has_room && scene.now() - waiting_since_ < 3 * std::int64_t{scene.steps_per_second()})) {
        moved_at_ = scene.now();
        return;
    }
    const auto offset_of = [&](const Marker& stop) {
        return flat(stop.position - truck->position);
    };
    if (next_stop_ >= road.size()) {
        next_stop_ = std::ranges::min_element(
                         road, {}, [&](const Marker& stop) { return length(offset_of(stop)); }) -
                     road.begin();
    }
    if (is_within(offset_of(road[next_stop_]), {}, 16)) {
        next_stop_ = (next_stop_ + 1) % road.size();
    }
    const Fixed turn = (bearing_of(offset_of(road[next_stop_])) - truck->heading).to_degrees();
    if (abs(truck->speed) > 1) {
        moved_at_ = scene.now();
    } else if (scene.now() - moved_at_ > scene.steps_per_second()) {
        backing_until_ = moved_at_ = scene.after(1.5);
    }
    const bool backs = scene.now() < backing_until_;
    input_.forward = backs ? Fixed{-1} : abs(turn) > 60 ? Fixed{0.5} : Fixed{1};
    input_.right = std::clamp<Fixed>((backs ? -turn : turn) / 20, -1, 1);
}

void Outpost::Bot::choose_target(const Scene<Outpost>& scene, const Entity<const Soldier>& self,
                                 Random& random) {
    new_target_at_ = scene.after(random.between(Fixed{0.7}, Fixed{1.2}));
    fires_at_ = scene.after(random.between(Fixed{0.25}, Fixed{0.4}));
    // Off by enough that some shots miss, and many pass close to an edge.
    aim_offset_ = {random.between(Fixed{-0.5}, Fixed{0.5}), random.between(Fixed{0.3}, Fixed{1.8}),
                   random.between(Fixed{-0.5}, Fixed{0.5})};
    target_ = {};
    const Vec3 eye = scene.pose_of(self.id()).to_world(self->eye());
    Fixed nearest = scene.rules().weapon_range;
    const auto consider = [&](EntityId id, Vec3 feet) {
        if (is_within(eye, feet, nearest) &&
            scene.level().line_of_sight(eye, feet + Vec3{0, 1.2, 0})) {
            nearest = length(feet - eye);
            target_ = id;
        }
    };
    for (const Entity<const Soldier> other : scene.all<Soldier>()) {
        if (other->alive && other.team() != self.team()) {
            consider(other.id(), scene.pose_of(other.id()).position);
        }
    }
    // A raider comes before a soldier only when it is close.
    nearest = target_ ? Fixed{10} : nearest / 2;
    for (const Entity<const Raider> raider : scene.all<Raider>()) {
        if (raider->alive) {
            consider(raider.id(), raider->position);
        }
    }
}

void Outpost::Bot::shoot(const Scene<Outpost>& scene, const Entity<const Soldier>& self,
                         Random& random) {
    if (scene.now() >= new_target_at_) {
        choose_target(scene, self, random);
    }
    if (!scene.find<Soldier>(target_) && !scene.find<Raider>(target_)) {
        target_ = {};
        return;
    }
    const Vec3 offset = scene.pose_of(target_).position + aim_offset_ -
                        scene.pose_of(self.id()).to_world(self->eye());
    const Angle most = Angle::degrees(15);
    input_.yaw += std::clamp(bearing_of(offset) - input_.yaw, -most, most);
    input_.pitch = atan2(offset.y, length(flat(offset)));
    if (input_.yaw == bearing_of(offset) && scene.now() >= fires_at_) {
        input_.lob = is_within(offset, {}, 25) && random.below(6) == 0;
        input_.fire = !input_.lob;
        target_ = {};
    }
}

}  // namespace tactus::outpost
