// The data of arena, a free-for-all shooter: what players send, what exists, and what happens.
#pragma once

#include <tactus/game.hpp>

namespace tactus::arena {

inline constexpr Fixed half_width = 0.35;
inline constexpr Fixed shoulder_height = 1.45;
inline constexpr Fixed eye_height = 1.62;
inline constexpr Fixed head_radius = 0.18;
inline constexpr Fixed height = 1.8;

/// Players stay within this many metres of the origin. One who falls that far dies.
inline constexpr int extent = 250;

enum Part : std::uint8_t { body, head };

struct Input {
    Fixed forward;
    Fixed right;
    Angle yaw;
    Angle pitch;
    bool jump = false;
    bool fire = false;

    static void describe(Fields<Input>& fields) {
        fields.add("forward", &Input::forward).range(-1, 1).precision(0.125);
        fields.add("right", &Input::right).range(-1, 1).precision(0.125);
        fields.add("yaw", &Input::yaw);
        fields.add("pitch", &Input::pitch).range(-89, 89);
        fields.add("jump", &Input::jump).press();
        fields.add("fire", &Input::fire).press();
    }
};

/// The keys of a map's [rules] table. Distances are in metres and times in seconds.
struct Rules {
    Fixed run_speed = 7;
    Fixed ground_acceleration = 60;
    Fixed air_acceleration = 15;
    Fixed gravity = 20;
    Fixed jump_speed = 7.5;
    Fixed weapon_range = 150;
    Fixed fire_interval_s = 0.25;
    int body_damage = 34;
    int head_damage = 100;
    int max_health = 100;
    int max_ammo = 60;
    int pickup_health = 50;
    int pickup_ammo = 30;
    Fixed respawn_s = 2;
    Fixed pickup_respawn_s = 10;
    Fixed gunshot_radius = 0;  ///< How far a shot is heard. Zero: no such event is sent.
    int lives = 0;             ///< Zero: any number.
    int score_limit = 50;
    Fixed time_limit_s = 600;

    static void describe(Fields<Rules>& fields) {
        fields.add("run_speed", &Rules::run_speed).range(0, 50);
        fields.add("ground_acceleration", &Rules::ground_acceleration).range(0, 1000);
        fields.add("air_acceleration", &Rules::air_acceleration).range(0, 1000);
        fields.add("gravity", &Rules::gravity).range(0, 200);
        fields.add("jump_speed", &Rules::jump_speed).range(0, 50);
        fields.add("weapon_range", &Rules::weapon_range).range(1, 1000);
        fields.add("fire_interval_s", &Rules::fire_interval_s).range(0, 60);
        fields.add("body_damage", &Rules::body_damage).range(0, 1000);
        fields.add("head_damage", &Rules::head_damage).range(0, 1000);
        fields.add("max_health", &Rules::max_health).range(1, 1000);
        fields.add("max_ammo", &Rules::max_ammo).range(1, 1000);
        fields.add("pickup_health", &Rules::pickup_health).range(0, 1000);
        fields.add("pickup_ammo", &Rules::pickup_ammo).range(0, 1000);
        fields.add("respawn_s", &Rules::respawn_s).range(0, 600);
        fields.add("pickup_respawn_s", &Rules::pickup_respawn_s).range(0, 3600);
        fields.add("gunshot_radius", &Rules::gunshot_radius).range(0, 1000);
        fields.add("lives", &Rules::lives).range(0, 1000);
        fields.add("score_limit", &Rules::score_limit).range(1, 1'000'000);
        fields.add("time_limit_s", &Rules::time_limit_s).range(1, 30'000);
    }
};

struct Player {
    static constexpr EntityKind kind{.name = "player",
                                     .per_seat = 1,
                                     .predicted = Predicted::by_owner,
                                     .priority = 8,
                                     .fogged = true,
                                     .reach = 0.55};

    Vec3 position;  ///< Of the feet.
    Angle yaw;
    Angle pitch;
    bool alive = false;
    std::uint8_t shots = 0;  ///< Wraps. Others draw a tracer when it changes.
    bool grounded = false;
    bool fired = false;  ///< In this step.
    Part struck_part = body;
    Vec3 velocity;
    std::int16_t health = 0;
    std::int16_t ammo = 0;
    EntityId struck;  ///< Whom this step's shot hit, for the referee to settle.
    Step ready_at;    ///< When they may fire again; while dead, when they respawn.

    static void describe(Fields<Player>& fields) {
        fields.add("position", &Player::position)
            .range(-extent, extent)
            .precision(0.02)
            .blended()
            .rewound()
            .locates();
        fields.add("yaw", &Player::yaw).precision(0.5).blended();
        fields.add("pitch", &Player::pitch).range(-89, 89).precision(0.5).blended();
        fields.add("alive", &Player::alive).rewound();
        fields.add("shots", &Player::shots);
        fields.add("velocity", &Player::velocity).audience(Audience::owner);
        fields.add("grounded", &Player::grounded).audience(Audience::owner);
        fields.add("health", &Player::health).range(0, 1000).audience(Audience::owner);
        fields.add("ammo", &Player::ammo).range(0, 1000).audience(Audience::owner);
        fields.add("ready_at", &Player::ready_at).audience(Audience::owner);
        fields.add("fired", &Player::fired).audience(Audience::server);
        fields.add("struck", &Player::struck).audience(Audience::server);
        fields.add("struck_part", &Player::struck_part).audience(Audience::server);
    }

    Vec3 eye() const { return position + Vec3{0, eye_height, 0}; }
    Box bounds() const { return Box::standing_at(position, half_width, height); }

    void hitboxes(Hitboxes& out) const {
        if (alive) {
            out.add_box(Box::standing_at(position, half_width, shoulder_height), body);
            out.add_sphere(eye(), head_radius, head);
        }
    }
};

/// A line of the scoreboard. It is apart from the Player because it seldom changes.
struct Score {
    static constexpr EntityKind kind{.name = "score", .per_seat = 1};

    int kills = 0;
    int deaths = 0;
    Text<24> name;
    Step may_speak_at;

    static void describe(Fields<Score>& fields) {
        fields.add("kills", &Score::kills);
        fields.add("deaths", &Score::deaths);
        fields.add("name", &Score::name);
        fields.add("may_speak_at", &Score::may_speak_at).audience(Audience::server);
    }
};

enum class Supply : std::uint8_t { health, ammo };

struct Pickup {
    static constexpr EntityKind kind{.name = "pickup", .capacity = 64, .fogged = true};

    Vec3 position;
    Supply supply = Supply::health;
    bool available = true;
    Step back_at;

    static void describe(Fields<Pickup>& fields) {
        fields.add("available", &Pickup::available);
        fields.add("position", &Pickup::position).range(-extent, extent).precision(0.02).locates();
        fields.add("supply", &Pickup::supply).range(0, 1);
        fields.add("back_at", &Pickup::back_at).audience(Audience::server);
    }
};

struct Round {
    static constexpr EntityKind kind{.name = "round", .capacity = 1};

    bool started = false;  ///< The clock starts when the first player joins.
    Step ends_at;
    Seat winner;

    static void describe(Fields<Round>& fields) {
        fields.add("started", &Round::started);
        fields.add("ends_at", &Round::ends_at);
        fields.add("winner", &Round::winner);
    }
};

/// To the shooter and the victim.
struct Hit {
    static constexpr std::string_view name = "hit";

    EntityId shooter;
    EntityId victim;
    Part part = body;
    int damage = 0;

    static void describe(Fields<Hit>& fields) {
        fields.add("shooter", &Hit::shooter);
        fields.add("victim", &Hit::victim);
        fields.add("part", &Hit::part).range(0, 1);
        fields.add("damage", &Hit::damage).range(0, 1000);
    }
};

struct Death {
    static constexpr std::string_view name = "death";

    Seat killer;  ///< Nobody after a fall.
    Seat victim;

    static void describe(Fields<Death>& fields) {
        fields.add("killer", &Death::killer);
        fields.add("victim", &Death::victim);
    }
};

/// To those who can see the player.
struct Respawn {
    static constexpr std::string_view name = "respawn";

    EntityId player;

    static void describe(Fields<Respawn>& fields) { fields.add("player", &Respawn::player); }
};

/// To the player who took it. Everyone else sees the pickup go.
struct PickedUp {
    static constexpr std::string_view name = "pickup";

    EntityId player;
    EntityId pickup;

    static void describe(Fields<PickedUp>& fields) {
        fields.add("player", &PickedUp::player);
        fields.add("pickup", &PickedUp::pickup);
    }
};

/// An instruction from the backend: sudden death, or extra time.
struct SetTimeLeft {
    static constexpr std::string_view name = "set_time_left";

    int seconds = 0;

    static void describe(Fields<SetTimeLeft>& fields) {
        fields.add("seconds", &SetTimeLeft::seconds).range(0, 30'000);
    }
};

struct Standing {
    Seat seat;
    Text<24> name;
    int kills = 0;
    int deaths = 0;

    static void describe(Fields<Standing>& fields) {
        fields.add("seat", &Standing::seat);
        fields.add("name", &Standing::name);
        fields.add("kills", &Standing::kills);
        fields.add("deaths", &Standing::deaths);
    }
};

/// The match's result.
struct Outcome {
    Seat winner;
    List<Standing, 64> standings;  ///< The best, by kills.

    static void describe(Fields<Outcome>& fields) {
        fields.add("winner", &Outcome::winner);
        fields.add("standings", &Outcome::standings);
    }
};

/// A sound. It carries through walls, and then gives only a rough position.
struct Gunshot {
    static constexpr std::string_view name = "gunshot";

    Vec3 position;

    static void describe(Fields<Gunshot>& fields) {
        fields.add("position", &Gunshot::position).range(-extent, extent).precision(0.25).locates();
    }
};

struct Say {
    static constexpr std::string_view name = "say";
    Text<64> text;

    static void describe(Fields<Say>& fields) { fields.add("text", &Say::text); }
};

struct Said {
    static constexpr std::string_view name = "said";
    Seat speaker;
    Text<64> text;

    static void describe(Fields<Said>& fields) {
        fields.add("speaker", &Said::speaker);
        fields.add("text", &Said::text);
    }
};

/// An effect: the player's own shot, drawn before the server has heard of it.
struct Tracer {
    static constexpr std::string_view name = "tracer";

    Vec3 from;
    Vec3 to;

    static void describe(Fields<Tracer>& fields) {
        fields.add("from", &Tracer::from);
        fields.add("to", &Tracer::to);
    }
};

}  // namespace tactus::arena
