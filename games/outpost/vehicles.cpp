// Trucks and lifts.
#include "outpost.hpp"

namespace tactus::outpost {
namespace {

/// To the level a truck is a ball, which takes kerbs and ramps as a character does.
constexpr Character truck_shape{.radius = 1.8,
                                .height = 3.6,
                                .crouched_height = 3.6,
                                .step_height = 0.6,
                                .steepest = Angle::degrees(40)};

// In metres, seconds and degrees.
constexpr Fixed truck_acceleration = 9;
constexpr Fixed truck_turn_rate = 80;
constexpr Fixed boarding_reach = 4.5;
constexpr Fixed abandoned_after = 20;
constexpr Fixed lift_pause = 2;

void lean_with_the_ground(const Play<Outpost>& play, Truck& truck) {
    const auto ground = play.level().raycast({truck.position + Vec3{0, 1, 0}, {0, -1, 0}, 3});
    const Vec3 up = ground && ground->normal.y > 0.7 ? ground->normal : Vec3{0, 1, 0};
    truck.rotation = blend(truck.rotation,
                           Quat::between({0, 1, 0}, up) * Quat::from_angles(truck.heading), 0.25);
}

/// Up, a pause, down and a pause. Each lift is at another point of that.
void move_lift(const Referee<Outpost>& referee, const Entity<Lift>& lift) {
    const std::int64_t pause = referee.after(lift_pause) - referee.now();
    const std::int64_t trip =
        referee.after(abs(lift->top - lift->bottom) / referee.rules().lift_speed) - referee.now() +
        1;
    const std::int64_t phase =
        (referee.now().number + lift.id().slot * pause) % (2 * (trip + pause));
    const std::int64_t climbed =
        std::clamp<std::int64_t>(std::min(phase - pause, 2 * (trip + pause) - phase), 0, trip);
    lift->position.y =
        lift->bottom + Fixed::from_raw((lift->top - lift->bottom).raw() * climbed / trip);
}

}  // namespace

void drive(const Play<Outpost>& play, const Entity<Truck>& truck) {
    const Input& input = play.input(truck.owner());
    const Rules& rules = play.rules();
    CharacterState& motion = truck->motion;
    if (truck->speed == 0 && input.forward == 0 && motion.is_grounded) {
        return;
    }
    if (motion.is_grounded) {
        const Fixed wanted =
            input.forward * (input.forward < 0 ? rules.truck_speed / 3 : rules.truck_speed);
        const Fixed most = truck_acceleration * play.dt();
        truck->speed += std::clamp(wanted - truck->speed, -2 * most, most);
        const Fixed grip = std::clamp<Fixed>(truck->speed / 4, -1, 1);
        truck->heading += Angle::degrees(input.right * grip * truck_turn_rate * play.dt());
    }
    const Vec3 ahead = direction(truck->heading);
    const Vec3 wish = ahead * truck->speed;
    motion.velocity = {wish.x, std::max<Fixed>(motion.velocity.y - rules.gravity * play.dt(), -60),
                       wish.z};
    play.level().walk(truck_shape, truck->position, motion, play.dt());
    if (!is_within({motion.velocity.x, 0, motion.velocity.z}, wish, 0.5)) {
        truck->speed = dot(motion.velocity, ahead);
    }
    for (const int axis : {0, 2}) {
        truck->position[axis] = std::clamp<Fixed>(truck->position[axis], 8 - extent, extent - 8);
    }
    lean_with_the_ground(play, *truck);
}

void use_truck(const Referee<Outpost>& referee, const Entity<Soldier>& soldier) {
    if (soldier->truck_seat != 0) {
        get_out(referee, soldier);
        return;
    }
    const Vec3 here = referee.pose_of(soldier.id()).position;
    for (const Entity<Truck> truck : referee.each<Truck>()) {
        const auto free = std::ranges::find(truck->riders, EntityId{});
        if (free == truck->riders.end() || !is_within(here, truck->position, boarding_reach) ||
            !referee.attach(soldier.id(), truck.id())) {
            continue;
        }
        *free = soldier.id();
        const auto seat = static_cast<std::uint8_t>(free - truck->riders.begin());
        soldier->truck_seat = seat + 1;
        soldier->position = Truck::seats[seat];
        soldier->crouched = seat < 2;
        soldier->motion = {};
        if (seat == 0) {
            referee.set_owner(truck.id(), soldier.owner());
        }
        return;
    }
}

void get_out(const Referee<Outpost>& referee, const Entity<Soldier>& soldier) {
    const int seat = std::exchange(soldier->truck_seat, 0) - 1;
    const Entity<Truck> truck = referee.find<Truck>(soldier->rides);
    if (seat < 0 || !truck) {
        return;
    }
    truck->riders[seat] = {};
    if (seat == 0) {
        referee.set_owner(truck.id(), {});
    }
    // From the middle, which is clear of the level, and only as far as a wall allows.
    const Vec3 middle = truck->position + Vec3{0, 0.9, 0};
    const Vec3 side = truck->rotation * Vec3{Truck::seats[seat].x * 3.4, 0, Truck::seats[seat].z};
    const std::optional<Contact> wall = referee.level().sweep(soldier_shape.at(middle), side);
    referee.detach(soldier.id());
    soldier->position = middle + (wall ? clamp_length(side, wall->distance) : side);
}

void park(const Referee<Outpost>& referee, const Entity<Truck>& truck) {
    const std::span<const Marker> homes = referee.level().markers("truck");
    const Marker& home = homes[truck->home % homes.size()];
    *truck = {.position = home.position,
              .rotation = Quat::from_angles(home.yaw),
              .heading = home.yaw,
              .last_used_at = {-1},
              .home = truck->home};
    referee.teleport(truck.id());
}

void run_vehicles(const Referee<Outpost>& referee) {
    for (const Entity<Lift> lift : referee.each<Lift>()) {
        move_lift(referee, lift);
    }
    const std::int64_t patience = referee.after(abandoned_after) - referee.now();
    for (const Entity<Truck> truck : referee.each<Truck>()) {
        if (truck->riders[0]) {
            truck->last_used_at = referee.now();
        } else if (truck->last_used_at >= Step{} &&
                   referee.now() - truck->last_used_at > patience) {
            for (const Entity<Soldier> soldier : referee.each<Soldier>()) {
                if (soldier->rides == truck.id()) {
                    get_out(referee, soldier);
                    referee.detach(soldier.id());
                }
            }
            park(referee, truck);
        }
    }
}

}  // namespace tactus::outpost
