// Heroes: what their own client predicts, and what the referee then makes of it.
#include "realm.hpp"

namespace tactus::realm {
namespace {

constexpr Fixed fastest_fall = 40;
constexpr Fixed portal_reach = 1.5;

/// The client picks the mob and shows the blow at once. The server runs this too, against the mob
/// where that client saw it.
void attack(const Play<Realm>& play, const Entity<Hero>& hero, EntityId target) {
    hero->ready_at = play.after(play.rules().attack_interval_s);
    const Entity<Mob> mob = play.find<Mob>(target);
    const std::optional<Mob> seen = play.seen_by(hero.owner()).find<Mob>(target);
    if (!mob || !seen || mob->health == 0 ||
        length(seen->position - hero->position) > play.rules().reach + mob->half_width()) {
        return;
    }
    mob->health = static_cast<std::int16_t>(std::max(mob->health - play.rules().attack_damage, 0));
    hero->struck = mob->health == 0 ? target : EntityId{};
    play.foresee(target);
    play.effect(Blow{target});
}

void enter_portal(const Referee<Realm>& referee, const Entity<Hero>& hero) {
    for (const Marker& portal : referee.level().markers("portal")) {
        if (length(portal.position - hero->position) <= portal_reach) {
            hero->travelling = true;
            referee.travel(hero.owner(), portal.name, hero->belongings);
            return;
        }
    }
}

}  // namespace

Movement walk_and_fall(const Play<Realm>& play, const Box& bounds, Fixed speed, int steps,
                       Vec3& position, Fixed& rising) {
    const Fixed dt = play.dt() * steps;
    rising = std::max(rising - play.rules().gravity * dt, -fastest_fall);
    const Movement movement = play.level().move(bounds, {speed * dt, rising * dt, 0});
    position += movement.travelled;
    if (movement.blocked[1] || movement.landed) {
        rising = 0;
    }
    return movement;
}

bool has_fallen_off(const Play<Realm>& play, Vec3 position) {
    return position.y < play.level().bounds().min.y - 20 || abs(position.x) > extent - 20;
}

void play_hero(const Play<Realm>& play, const Entity<Hero>& hero) {
    if (hero->travelling) {
        return;
    }
    const Input& input = play.input(hero.owner());
    if (input.attack && play.now() >= hero->ready_at) {
        attack(play, hero, input.target);
    }
    if (input.jump && hero->grounded) {
        hero->rising = play.rules().jump_speed;
    }
    const Fixed speed = play.rules().walk_speed * input.walk;
    hero->grounded =
        walk_and_fall(play, hero->bounds(), speed, 1, hero->position, hero->rising).landed;
}

void place_hero(const Referee<Realm>& referee, const Entity<Hero>& hero) {
    const std::vector<Vec3>& spawns = referee.assets().spawns;
    hero->position = spawns[referee.random().below(spawns.size())];
    hero->rising = 0;
    referee.teleport(hero.id());
}

void judge_hero(const Referee<Realm>& referee, const Entity<Hero>& hero) {
    if (const Entity<Mob> mob = referee.find<Mob>(std::exchange(hero->struck, {}))) {
        ++hero->belongings.kills;
        referee.record(Slain{mob.id(), hero.owner()},
                       {.actor = hero.owner(), .position = mob->position});
        slay_mob(referee, mob, hero.owner());
    }
    if (hero->travelling) {
        return;
    }
    if (hero->belongings.health <= 0 || has_fallen_off(referee, hero->position)) {
        hero->belongings.health = referee.rules().hero_health;
        hero->belongings.gold /= 2;
        referee.record(Fell{}, {.target = hero.owner(), .position = hero->position});
        place_hero(referee, hero);
        referee.emit(Fell{}, To::seat(hero.owner()));
    } else if (referee.input(hero.owner()).enter && referee.now() >= hero->may_travel_at) {
        enter_portal(referee, hero);
    }
}

}  // namespace tactus::realm
