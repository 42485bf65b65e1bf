// How a soldier moves.
#include "outpost.hpp"

namespace tactus::outpost {
namespace {

// In metres and seconds.
constexpr Fixed ground_acceleration = 60;
constexpr Fixed air_acceleration = 12;
constexpr Fixed fastest_fall = 60;

void steer(const Play<Outpost>& play, const Input& input, CharacterState& motion) {
    const Rules& rules = play.rules();
    const Vec3 ahead = direction(input.yaw);
    const Vec3 right{ahead.z, 0, -ahead.x};
    const Fixed speed = motion.is_crouched ? rules.run_speed / 2 : rules.run_speed;
    const Vec3 wish = clamp_length(ahead * input.forward + right * input.right, 1) * speed;
    const Fixed grip = motion.is_grounded ? ground_acceleration : air_acceleration;
    motion.velocity +=
        clamp_length(wish - Vec3{motion.velocity.x, 0, motion.velocity.z}, grip * play.dt());
    if (input.jump && motion.is_grounded) {
        motion.velocity.y = rules.jump_speed;
    }
    motion.velocity.y = std::max(motion.velocity.y - rules.gravity * play.dt(), -fastest_fall);
    motion.wants_to_crouch = input.crouch;
}

}  // namespace

void move_soldier(const Play<Outpost>& play, const Entity<Soldier>& soldier) {
    const Input& input = play.input(soldier.owner());
    const Seen<Outpost> seen = play.seen_by(soldier.owner());
    use_weapons(play, seen, soldier);
    if (soldier->truck_seat == 0) {
        steer(play, input, soldier->motion);
        seen.walk(soldier.id(), soldier_shape, soldier->motion);
        soldier->crouched = soldier->motion.is_crouched;
        for (const int axis : {0, 2}) {
            soldier->position[axis] =
                std::clamp<Fixed>(soldier->position[axis], 1 - extent, extent - 1);
        }
    }
    const Angle turned_by = soldier->rides ? seen.pose_of(soldier->rides).rotation.yaw() : Angle{};
    soldier->yaw = soldier->truck_seat == 1 ? Angle{} : input.yaw - turned_by;
    soldier->pitch = input.pitch;
}

void respawn(const Referee<Outpost>& referee, const Entity<Soldier>& soldier) {
    const std::span<const Marker> spawns =
        referee.level().markers(soldier.team() == 1 ? "west" : "east");
    const Marker& spawn = spawns[referee.random().below(spawns.size())];
    *soldier = {.position = spawn.position + direction(referee.random().angle()),
                .yaw = spawn.yaw,
                .alive = true,
                .shots = soldier->shots,
                .health = 100};
    referee.teleport(soldier.id());
}

}  // namespace tactus::outpost
