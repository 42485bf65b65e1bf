// Rifles, grenades, and what they do to whom.
#include "outpost.hpp"

namespace tactus::outpost {
namespace {

/// The server gives out a truck's seats, so until it has answered a player does not know where they
/// would be shooting from.
constexpr Fixed boarding_s = 0.6;

constexpr Fixed lob_speed = 18;
constexpr Fixed lob_interval_s = 4;
constexpr Fixed raider_respawn_s = 8;
constexpr int points_for_a_soldier = 5;

void burst(const Referee<Outpost>& referee, const Entity<Grenade>& grenade) {
    const Rules& rules = referee.rules();
    const auto blast = [&](EntityId id, Vec3 feet) {
        const Vec3 middle = feet + Vec3{0, 0.9, 0};
        if (is_within(grenade->position, middle, rules.blast_radius) &&
            referee.level().line_of_sight(grenade->position, middle)) {
            const Fixed share = 1 - length(middle - grenade->position) / rules.blast_radius;
            hurt(referee, referee.avatar_of(grenade.owner()), id,
                 static_cast<int>(share.raw() * rules.blast_damage / Fixed::one));
        }
    };
    for (const Entity<Soldier> soldier : referee.each<Soldier>()) {
        blast(soldier.id(), referee.pose_of(soldier.id()).position);
    }
    for (const Entity<Raider> raider : referee.each<Raider>()) {
        blast(raider.id(), raider->position);
    }
    referee.emit(Blast{grenade->position}, To::earshot(150).unless_behind());
    referee.destroy(grenade.id());
}

void award(const Referee<Outpost>& referee, const Entity<Soldier>& killer, int points) {
    if (killer && !referee.finished()) {
        referee.only<Round>()->points[killer.team() == 1 ? 0 : 1] += points;
        ++referee.of<Score>(killer.owner())->kills;
    }
}

void kill_soldier(const Referee<Outpost>& referee, const Entity<Soldier>& killer,
                  const Entity<Soldier>& victim) {
    get_out(referee, victim);
    referee.detach(victim.id());
    victim->alive = false;
    victim->ready_at = referee.after(referee.rules().respawn_s);
    ++referee.of<Score>(victim.owner())->deaths;
    award(referee, killer, points_for_a_soldier);
    const Death death{killer ? killer.owner() : Seat{}, victim.owner()};
    referee.emit(death);
    referee.record(death, {death.killer, death.victim, victim->position});
}

}  // namespace

void use_weapons(const Play<Outpost>& play, const Seen<Outpost>& seen,
                 const Entity<Soldier>& soldier) {
    const Input& input = play.input(soldier.owner());
    if (input.use) {
        soldier->ready_at = std::max(soldier->ready_at, play.after(boarding_s));
    }
    const bool fires = input.fire && play.now() >= soldier->ready_at;
    const bool lobs = input.lob && play.now() >= soldier->may_lob_at;
    if ((!fires && !lobs) || soldier->truck_seat == 1) {
        return;
    }
    const Ray aim{seen.pose_of(soldier.id()).to_world(soldier->eye()),
                  direction(input.yaw, input.pitch), play.rules().weapon_range};
    if (fires) {
        const Impact impact = seen.raycast(aim);
        soldier->struck = impact.entity;
        soldier->struck_part = static_cast<Part>(impact.part);
        soldier->ready_at = play.after(play.rules().fire_interval_s);
        ++soldier->shots;
        play.effect(Tracer{aim.origin, impact.point});
    }
    if (lobs) {
        soldier->may_lob_at = play.after(lob_interval_s + play.rules().fuse_s);
        play.spawn(soldier.owner(), Grenade{aim.origin, aim.direction * lob_speed + Vec3{0, 3, 0},
                                            play.after(play.rules().fuse_s)});
    }
}

void bounce(const Play<Outpost>& play, Grenade& grenade) {
    grenade.velocity.y -= play.rules().gravity * play.dt();
    const Vec3 move = grenade.velocity * play.dt();
    const std::optional<Contact> contact =
        play.level().sweep(Capsule::sphere(grenade.position, Grenade::radius), move);
    if (!contact) {
        grenade.position += move;
        return;
    }
    grenade.position += clamp_length(move, contact->distance);
    const Vec3 into = contact->normal * dot(grenade.velocity, contact->normal);
    grenade.velocity = (grenade.velocity - into) * 0.7 - into * 0.45;
}

void hurt(const Referee<Outpost>& referee, EntityId attacker, EntityId victim, int damage) {
    const Entity<Soldier> by = referee.find<Soldier>(attacker);
    const Entity<Soldier> soldier = referee.find<Soldier>(victim);
    const Entity<Raider> raider = referee.find<Raider>(victim);
    const bool is_enemy =
        soldier ? soldier->alive && (!by || by.team() != soldier.team()) : raider && raider->alive;
    if (!is_enemy || damage <= 0) {
        return;
    }
    std::int16_t& health = soldier ? soldier->health : raider->health;
    health = static_cast<std::int16_t>(std::max(health - damage, 0));
    referee.emit(Hit{attacker, victim, damage},
                 To::seat(by ? by.owner() : Seat{}, soldier ? soldier.owner() : Seat{}));
    if (health == 0 && soldier) {
        kill_soldier(referee, by, soldier);
    } else if (health == 0) {
        raider->alive = false;
        raider->ready_at = referee.after(raider_respawn_s);
        award(referee, by, 1);
    }
}

/// Every shot of a step was aimed before any is settled, so two soldiers can kill each other.
void settle_weapons(const Referee<Outpost>& referee) {
    const Rules& rules = referee.rules();
    for (const Entity<Soldier> soldier : referee.each<Soldier>()) {
        if (const EntityId struck = std::exchange(soldier->struck, {})) {
            hurt(referee, soldier.id(), struck,
                 soldier->struck_part == head ? rules.head_damage : rules.body_damage);
        }
    }
    for (const Entity<Grenade> grenade : referee.each<Grenade>()) {
        if (referee.now() >= grenade->bursts_at) {
            burst(referee, grenade);
        }
    }
}

}  // namespace tactus::outpost
