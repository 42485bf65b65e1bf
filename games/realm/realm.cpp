// realm's hooks, and its loot and signs.
#include "realm.hpp"

namespace tactus::realm {
namespace {

constexpr Fixed sign_reach = 4;
constexpr std::int16_t placed_gold = 10;

/// Levels drawn for other games call these things by other names.
template <class Visit>
void each_marker(const Level& level, std::initializer_list<std::string_view> types, Visit visit) {
    for (const std::string_view type : types) {
        std::ranges::for_each(level.markers(type), visit);
    }
}

/// False if it has faded.
bool age_loot(const Referee<Realm>& referee, const Entity<Loot>& loot) {
    if (referee.now() >= loot->changes_at && !loot->regrows) {
        referee.destroy(loot.id());
        return false;
    }
    if (referee.now() >= loot->changes_at) {
        loot->gold = placed_gold;
    }
    return true;
}

void offer_loot(const Referee<Realm>& referee, const Entity<Loot>& loot) {
    if (const Entity<Hero> hero =
            referee.find<Hero>(referee.scratch().nearest(loot->position, 1))) {
        hero->belongings.gain(std::exchange(loot->gold, 0));
        loot->changes_at =
            loot->regrows ? referee.after(referee.rules().loot_regrow_s) : referee.now();
    }
}

}  // namespace

std::optional<Problem> Realm::load(const Level& level, const Rules&, Assets& assets) {
    each_marker(level, {"spawn", "player", "hero"},
                [&](const Marker& marker) { assets.spawns.push_back(marker.position); });
    if (assets.spawns.empty()) {
        const Box& bounds = level.bounds();
        assets.spawns.push_back({(bounds.min.x + bounds.max.x) / 2, bounds.max.y, 0});
    }
    for (const Marker& portal : level.markers("portal")) {
        if (portal.name.empty()) {
            return Problem{"a portal leads nowhere; name it after the map that it leads to"};
        }
    }
    return {};
}

void Realm::start(const Referee<Realm>& referee) {
    each_marker(referee.level(), {"mob", "monster", "boss"}, [&](const Marker& marker) {
        if (const Entity<Mob> mob =
                referee.spawn(Mob{.is_boss = marker.type == "boss", .home = marker.position})) {
            revive_mob(referee, mob);
        }
    });
    each_marker(referee.level(), {"loot", "treasure", "coin"}, [&](const Marker& marker) {
        referee.spawn(Loot{.position = marker.position, .gold = placed_gold, .regrows = true});
    });
    each_marker(referee.level(), {"sign"}, [&](const Marker& marker) {
        referee.spawn(Sign{.position = marker.position, .title = std::string_view(marker.name)});
    });
}

void Realm::restore(const Play<Realm>& play) {
    play.scratch().fit(play.level(), play.seats());
}

void Realm::join(const Referee<Realm>& referee, Seat seat, const PlayerInfo& info) {
    const int full_health = referee.rules().hero_health;
    Belongings belongings = referee.luggage_of(info).value_or(Belongings{});
    // A ticket's data may give gold alone.
    belongings.health =
        belongings.health > 0 ? std::min(belongings.health, full_health) : full_health;
    // A seat that was left is kept for a while, so going to and fro without a pause would fill a
    // map.
    const Step may_travel_at = info.luggage.empty() ? referee.now() : referee.after(5);
    place_hero(referee, referee.spawn_avatar(seat, Hero{.name = info.name.view(),
                                                        .belongings = belongings,
                                                        .may_travel_at = may_travel_at}));
}

void Realm::leave(const Referee<Realm>& referee, Seat seat) {
    for (const Entity<Sign> sign : referee.each<Sign>()) {
        if (sign->keeper == seat) {
            sign->locked = false;
            sign->keeper = {};
        }
    }
}

void Realm::turned_back(const Referee<Realm>& referee, Seat seat) {
    referee.avatar<Hero>(seat)->travelling = false;
}

void Realm::command(const Referee<Realm>& referee, Seat seat, const Say& say) {
    // Faster talk is dropped, or one player could crowd out everyone else's.
    if (const Entity<Hero> hero = referee.avatar<Hero>(seat); referee.now() >= hero->may_speak_at) {
        hero->may_speak_at = referee.after(0.5);
        referee.emit(Said{hero.id(), say.text}, To::witnesses(hero.id()).unless_behind());
    }
}

void Realm::command(const Referee<Realm>& referee, Seat seat, const Bank&) {
    // A traveller's gold is already in their luggage.
    const Entity<Hero> hero = referee.avatar<Hero>(seat);
    const Banked banked{hero->belongings.gold};
    if (banked.gold > 0 && !hero->travelling && referee.post(banked, seat)) {
        hero->belongings.gold = 0;
        referee.emit(banked, To::seat(seat));
    }
}

void Realm::instruct(const Referee<Realm>& referee, const Grant& grant) {
    if (const Entity<Hero> hero = referee.avatar<Hero>(grant.seat)) {
        hero->belongings.gain(grant.gold);
    }
}

bool Realm::may_edit(const Referee<Realm>& referee, Seat seat, EntityId id) {
    const Entity<Sign> sign = referee.find<Sign>(id);
    return sign && (!sign->locked || sign->keeper == seat) &&
           length(sign->position - referee.avatar<Hero>(seat)->position) <= sign_reach;
}

/// A hero may keep one sign locked at a time.
void Realm::settle(const Referee<Realm>& referee, Seat seat, const Entity<Sign>& sign,
                   const Sign& proposed) {
    for (const Entity<Sign> other : referee.each<Sign>()) {
        if (proposed.locked && other->keeper == seat) {
            return;
        }
    }
    sign->locked = proposed.locked;
    sign->keeper = proposed.locked ? seat : Seat{};
}

void Realm::simulate(const Play<Realm>& play) {
    for (const Entity<Hero> hero : play.each<Hero>()) {
        play_hero(play, hero);
    }
}

void Realm::decide(const Referee<Realm>& referee) {
    referee.scratch().clear();
    for (const Entity<Hero> hero : referee.each<Hero>()) {
        judge_hero(referee, hero);
        if (!hero->travelling && referee.is_connected(hero.owner())) {
            referee.scratch().add(hero);
        }
    }
    for (const Entity<Mob> mob : referee.each<Mob>()) {
        run_mob(referee, mob);
    }
    for (const Entity<Loot> loot : referee.each<Loot>()) {
        if (age_loot(referee, loot) && loot->gold > 0) {
            offer_loot(referee, loot);
        }
    }
}

/// With nobody there nothing walks, but the dead still return and loot still grows and fades.
void Realm::coast(const Referee<Realm>& referee) {
    for (const Entity<Mob> mob : referee.each<Mob>()) {
        revive_mob(referee, mob);
    }
    for (const Entity<Loot> loot : referee.each<Loot>()) {
        age_loot(referee, loot);
    }
}

}  // namespace tactus::realm
