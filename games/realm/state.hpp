// The data of realm, a side-on platformer world: x runs along it, y is up, and z is always 0.
#pragma once

#include <tactus/game.hpp>

namespace tactus::realm {

inline constexpr int extent = max_level_extent + 100;
inline constexpr Fixed hero_half_width = 0.35;
inline constexpr Fixed hero_height = 1.4;
inline constexpr int most_gold = 1'000'000'000;

struct Input {
    std::int8_t walk = 0;  ///< -1 is west and 1 is east.
    bool jump = false;
    bool attack = false;
    bool enter = false;  ///< The portal that the hero stands at.
    EntityId target;     ///< Of an attack. The server checks that it was in reach.

    static void describe(Fields<Input>& fields) {
        fields.add("walk", &Input::walk).range(-1, 1);
        fields.add("jump", &Input::jump).press();
        fields.add("attack", &Input::attack).press();
        fields.add("enter", &Input::enter).press();
        fields.add("target", &Input::target);
    }
};

/// The keys of a map's [rules] table. Distances are in metres and times in seconds.
struct Rules {
    Fixed walk_speed = 6;
    Fixed gravity = 30;
    Fixed jump_speed = 13;
    Fixed reach = 2;
    Fixed attack_interval_s = 0.4;
    int attack_damage = 25;
    int hero_health = 100;
    Fixed mob_speed = 2;
    Fixed mob_sight = 6;
    int mob_health = 50;
    int mob_damage = 5;
    int boss_health = 2000;
    int boss_damage = 30;
    Fixed mob_respawn_s = 20;
    Fixed loot_regrow_s = 30;
    int meteor_one_in = 0;  ///< Of the chain's links, which come every 10 s. Zero: never.
    Fixed meteor_radius = 8;
    int meteor_damage = 60;

    static void describe(Fields<Rules>& fields) {
        fields.add("walk_speed", &Rules::walk_speed).range(0, 50);
        fields.add("gravity", &Rules::gravity).range(0, 200);
        fields.add("jump_speed", &Rules::jump_speed).range(0, 50);
        fields.add("reach", &Rules::reach).range(0, 50);
        fields.add("attack_interval_s", &Rules::attack_interval_s).range(0, 60);
        fields.add("attack_damage", &Rules::attack_damage).range(0, 30'000);
        fields.add("hero_health", &Rules::hero_health).range(1, 30'000);
        fields.add("mob_speed", &Rules::mob_speed).range(0, 20);
        fields.add("mob_sight", &Rules::mob_sight).range(0, 50);
        fields.add("mob_health", &Rules::mob_health).range(1, 30'000);
        fields.add("mob_damage", &Rules::mob_damage).range(0, 30'000);
        fields.add("boss_health", &Rules::boss_health).range(1, 30'000);
        fields.add("boss_damage", &Rules::boss_damage).range(0, 30'000);
        fields.add("mob_respawn_s", &Rules::mob_respawn_s).range(0, 30'000);
        fields.add("loot_regrow_s", &Rules::loot_regrow_s).range(0, 30'000);
        fields.add("meteor_one_in", &Rules::meteor_one_in).range(0, 1'000'000);
        fields.add("meteor_radius", &Rules::meteor_radius).range(0, 100);
        fields.add("meteor_damage", &Rules::meteor_damage).range(0, 30'000);
    }
};

/// What a hero keeps from map to map.
struct Belongings {
    int gold = 0;
    int kills = 0;
    int health = 0;

    void gain(int more_gold) { gold = std::min(gold + more_gold, most_gold); }

    static void describe(Fields<Belongings>& fields) {
        fields.add("gold", &Belongings::gold).range(0, most_gold);
        fields.add("kills", &Belongings::kills).range(0, 1'000'000'000);
        fields.add("health", &Belongings::health);
    }
};

struct Hero {
    static constexpr EntityKind kind{
        .name = "hero", .per_seat = 1, .predicted = Predicted::by_owner, .priority = 8};

    Vec3 position;  ///< Of the feet.
    Text<16> name;
    Belongings belongings;
    Fixed rising;  ///< Metres a second.
    bool grounded = false;
    bool travelling = false;  ///< In a portal, where nothing can happen to them.
    Step ready_at;
    Step may_speak_at;
    Step may_travel_at;
    EntityId struck;  ///< The mob that this step's blow killed, for the referee to settle.

    static void describe(Fields<Hero>& fields) {
        fields.add("position", &Hero::position)
            .range(-extent, extent)
            .precision(0.02)
            .blended()
            .locates();
        fields.add("name", &Hero::name);
        fields.add("travelling", &Hero::travelling);
        fields.add("rising", &Hero::rising).audience(Audience::owner);
        fields.add("grounded", &Hero::grounded).audience(Audience::owner);
        fields.add("ready_at", &Hero::ready_at).audience(Audience::owner);
        fields.add("belongings", &Hero::belongings).audience(Audience::owner);
        fields.add("may_speak_at", &Hero::may_speak_at).audience(Audience::server);
        fields.add("may_travel_at", &Hero::may_travel_at).audience(Audience::server);
        fields.add("struck", &Hero::struck).audience(Audience::server);
    }

    Box bounds() const { return Box::standing_at(position, hero_half_width, hero_height); }
};

struct Mob {
    static constexpr EntityKind kind{.name = "mob", .capacity = 256, .priority = 2, .dozes = true};

    Vec3 position;
    std::int16_t health = 0;  ///< Zero while it waits to respawn.
    bool is_boss = false;
    std::int8_t heading = 1;
    Fixed rising;
    Vec3 home;
    EntityId prey;
    Step ready_at;  ///< When it may bite again; while dead, when it respawns.

    static void describe(Fields<Mob>& fields) {
        fields.add("position", &Mob::position)
            .range(-extent, extent)
            .precision(0.04)
            .blended()
            .rewound()
            .locates();
        fields.add("health", &Mob::health).range(0, 30'000);
        fields.add("is_boss", &Mob::is_boss);
        fields.add("heading", &Mob::heading).audience(Audience::server);
        fields.add("rising", &Mob::rising).audience(Audience::server);
        fields.add("home", &Mob::home).audience(Audience::server);
        fields.add("prey", &Mob::prey).audience(Audience::server);
        fields.add("ready_at", &Mob::ready_at).audience(Audience::server);
    }

    Fixed half_width() const { return is_boss ? Fixed{0.9} : Fixed{0.4}; }
    Box bounds() const { return Box::standing_at(position, half_width(), half_width() * 2); }
};

/// Dropped by a mob, and then it fades; or placed by the map, and then it grows back.
struct Loot {
    static constexpr EntityKind kind{.name = "loot", .capacity = 256, .dozes = true};

    Vec3 position;
    std::int16_t gold = 0;  ///< Zero while it grows back.
    bool regrows = false;
    Step changes_at;

    static void describe(Fields<Loot>& fields) {
        fields.add("position", &Loot::position).range(-extent, extent).precision(0.04).locates();
        fields.add("gold", &Loot::gold);
        fields.add("regrows", &Loot::regrows).audience(Audience::server);
        fields.add("changes_at", &Loot::changes_at).audience(Audience::server);
    }
};

/// Any hero who stands at it may write on it, unless another has locked it.
struct Sign {
    static constexpr EntityKind kind{.name = "sign", .capacity = 64};

    Vec3 position;
    Text<24> title;
    Text<96> body;
    std::uint8_t ink = 0;  ///< With `paper` a colour scheme, so the two must come from one hand.
    std::uint8_t paper = 0;
    bool locked = false;
    Seat keeper;

    static void describe(Fields<Sign>& fields) {
        fields.add("position", &Sign::position).range(-extent, extent).precision(0.04).locates();
        fields.add("title", &Sign::title).writable(Conflict::merge);
        fields.add("body", &Sign::body).writable(Conflict::merge);
        fields.add("ink", &Sign::ink).range(0, 15).writable(Conflict::last_write_wins);
        fields.add("paper", &Sign::paper).range(0, 15).writable(Conflict::last_write_wins);
        fields.add("locked", &Sign::locked).writable(Conflict::server_decides);
        fields.add("keeper", &Sign::keeper);
    }
};

struct Say {
    static constexpr std::string_view name = "say";

    Text<120> text;

    static void describe(Fields<Say>& fields) { fields.add("text", &Say::text); }
};

/// A command: hands the hero's gold to the studio's backend, where a fall cannot halve it.
struct Bank {
    static constexpr std::string_view name = "bank";
};

/// The outbox message that does so, and the event that tells the hero.
struct Banked {
    static constexpr std::string_view name = "banked";

    int gold = 0;

    static void describe(Fields<Banked>& fields) { fields.add("gold", &Banked::gold); }
};

/// An instruction from the backend: a purchase, or a withdrawal.
struct Grant {
    static constexpr std::string_view name = "grant";

    Seat seat;
    int gold = 0;

    static void describe(Fields<Grant>& fields) {
        fields.add("seat", &Grant::seat);
        fields.add("gold", &Grant::gold).range(1, 1'000'000);
    }
};

/// To those who can see the speaker.
struct Said {
    static constexpr std::string_view name = "said";

    EntityId hero;
    Text<120> text;

    static void describe(Fields<Said>& fields) {
        fields.add("hero", &Said::hero);
        fields.add("text", &Said::text);
    }
};

/// To the slayer; of a boss, to everyone.
struct Slain {
    static constexpr std::string_view name = "slain";

    EntityId mob;
    Seat slayer;

    static void describe(Fields<Slain>& fields) {
        fields.add("mob", &Slain::mob);
        fields.add("slayer", &Slain::slayer);
    }
};

/// To the hero, who is back at a spawn point with half their gold.
struct Fell {
    static constexpr std::string_view name = "fell";
};

/// To everyone, however far, so that they can race for its gold. Also a landmark.
struct Meteor {
    static constexpr std::string_view name = "meteor";

    Vec3 position;

    static void describe(Fields<Meteor>& fields) {
        fields.add("position", &Meteor::position).range(-extent, extent).precision(0.04);
    }
};

/// An effect: the hero's own blow, shown before the server has checked it.
struct Blow {
    static constexpr std::string_view name = "blow";

    EntityId mob;

    static void describe(Fields<Blow>& fields) { fields.add("mob", &Blow::mob); }
};

}  // namespace tactus::realm
