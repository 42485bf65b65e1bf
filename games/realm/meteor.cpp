// The meteor: a rare event whose time and place come from the match's hash chain. Nobody can
// foresee it, and anyone with the recording can check that it was not arranged.
#include "realm.hpp"

namespace tactus::realm {
namespace {

constexpr std::int16_t meteor_gold = 500;

/// The highest solid at that place along the map, or else the map's floor.
Vec3 ground_at(const Level& level, Fixed x) {
    const Box& bounds = level.bounds();
    const Ray fall{{x, bounds.max.y + 1, 0}, {0, -1, 0}, bounds.max.y + 1 - bounds.min.y};
    return fall.at(level.clear_distance(fall));
}

}  // namespace

void Realm::fate(const Referee<Realm>& referee, Random random) {
    const Rules& rules = referee.rules();
    if (rules.meteor_one_in == 0 || random.below(rules.meteor_one_in) != 0) {
        return;
    }
    const Box& bounds = referee.level().bounds();
    const Meteor meteor{ground_at(referee.level(), random.between(bounds.min.x, bounds.max.x))};
    for (const Entity<Hero> hero : referee.each<Hero>()) {
        if (!hero->travelling && length(hero->position - meteor.position) <= rules.meteor_radius) {
            hero->belongings.health -= rules.meteor_damage;
        }
    }
    for (const Entity<Mob> mob : referee.each<Mob>()) {
        if (mob->health > 0 && !mob->is_boss &&
            length(mob->position - meteor.position) <= rules.meteor_radius) {
            mob->health = 0;
            slay_mob(referee, mob, {});
        }
    }
    referee.spawn(
        Loot{.position = meteor.position, .gold = meteor_gold, .changes_at = referee.after(120)});
    referee.emit(meteor);
    referee.record(meteor, {.position = meteor.position});
    referee.landmark(meteor);
}

}  // namespace tactus::realm
