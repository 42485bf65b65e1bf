// Mobs: they patrol near home, chase a hero who comes close, and bite.
#include "realm.hpp"

namespace tactus::realm {
namespace {

constexpr Fixed patrol_range = 4;
constexpr Fixed leash = 12;
constexpr Fixed strip_width = 8;
constexpr int steps_between_looks = 16;

void bite(const Referee<Realm>& referee, Mob& mob, Hero& hero) {
    if (referee.now() >= mob.ready_at && mob.bounds().overlaps(hero.bounds())) {
        hero.belongings.health -=
            mob.is_boss ? referee.rules().boss_damage : referee.rules().mob_damage;
        mob.ready_at = referee.after(1);
    }
}

std::int8_t toward(Fixed from, Fixed to) {
    return to < from ? std::int8_t{-1} : std::int8_t{1};
}

}  // namespace

void run_mob(const Referee<Realm>& referee, const Entity<Mob>& mob) {
    if (mob->health == 0) {
        revive_mob(referee, mob);
        return;
    }
    const Rules& rules = referee.rules();
    const int steps = referee.steps_of(mob.id());
    const Fixed from_home = abs(mob->position.x - mob->home.x);
    if (steps > 1 || from_home > leash) {
        mob->prey = {};
    } else if ((referee.now().number + mob.id().slot) % steps_between_looks == 0) {
        mob->prey = referee.scratch().nearest(mob->position, rules.mob_sight);
    }

    Fixed speed = rules.mob_speed;
    const Entity<Hero> prey = mob->prey ? referee.find<Hero>(mob->prey) : Entity<Hero>{};
    if (prey && !prey->travelling) {
        mob->heading = toward(mob->position.x, prey->position.x);
        speed = abs(prey->position.x - mob->position.x) < mob->half_width() ? Fixed{} : speed * 1.5;
        bite(referee, *mob, *prey);
        if (mob->is_boss) {
            referee.signal_combat(2);
        }
    } else if (from_home > patrol_range) {
        mob->heading = toward(mob->position.x, mob->home.x);
    }

    if (walk_and_fall(referee, mob->bounds(), speed * mob->heading, steps, mob->position,
                      mob->rising)
            .blocked[0]) {
        mob->heading = static_cast<std::int8_t>(-mob->heading);
    }
    if (has_fallen_off(referee, mob->position)) {
        mob->position = mob->home;
        referee.teleport(mob.id());
    }
}

void slay_mob(const Referee<Realm>& referee, const Entity<Mob>& mob, Seat slayer) {
    mob->ready_at = referee.after(referee.rules().mob_respawn_s);
    const auto gold =
        static_cast<std::int16_t>(referee.random().between(1, 5) * (mob->is_boss ? 100 : 1));
    referee.spawn(Loot{.position = mob->position, .gold = gold, .changes_at = referee.after(15)});
    referee.emit(Slain{mob.id(), slayer}, mob->is_boss ? To::everyone() : To::seat(slayer));
    if (mob->is_boss) {
        referee.landmark(Slain{mob.id(), slayer});
    }
}

void revive_mob(const Referee<Realm>& referee, const Entity<Mob>& mob) {
    if (mob->health > 0 || referee.now() < mob->ready_at) {
        return;
    }
    const int health = mob->is_boss ? referee.rules().boss_health : referee.rules().mob_health;
    *mob = {.position = mob->home,
            .health = static_cast<std::int16_t>(health),
            .is_boss = mob->is_boss,
            .heading = toward(0, referee.random().between(-1, 0)),
            .home = mob->home};
    referee.teleport(mob.id());
}

void HeroIndex::fit(const Level& level, int seats) {
    west_ = level.bounds().min.x;
    first_in_strip_.resize((level.bounds().max.x - west_).raw() / strip_width.raw() + 1, -1);
    entries_.reserve(seats);
}

int HeroIndex::strip_of(Fixed x) const {
    const std::int64_t strip = (x.raw() - west_.raw()) / strip_width.raw();
    return static_cast<int>(std::clamp<std::int64_t>(strip, 0, std::ssize(first_in_strip_) - 1));
}

void HeroIndex::clear() {
    for (const Entry& entry : entries_) {
        first_in_strip_[strip_of(entry.position.x)] = -1;
    }
    entries_.clear();
}

void HeroIndex::add(const Entity<Hero>& hero) {
    int& first = first_in_strip_[strip_of(hero->position.x)];
    entries_.push_back(
        {hero.id(), hero->position, std::exchange(first, static_cast<int>(entries_.size()))});
}

EntityId HeroIndex::nearest(Vec3 place, Fixed radius) const {
    EntityId found;
    std::int64_t best = squared(radius);
    for (int strip = strip_of(place.x - radius); strip <= strip_of(place.x + radius); ++strip) {
        for (int index = first_in_strip_[strip]; index >= 0; index = entries_[index].next) {
            if (const std::int64_t away = distance_squared(place, entries_[index].position);
                away < best) {
                best = away;
                found = entries_[index].id;
            }
        }
    }
    return found;
}

}  // namespace tactus::realm
