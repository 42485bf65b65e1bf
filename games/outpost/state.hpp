// The structs of outpost that Tactus sends, stores and configures.
#pragma once

#include <tactus/game.hpp>

namespace tactus::outpost {

using namespace tactus3d;

inline constexpr int extent = 1024;
inline constexpr int team_count = 2;

inline constexpr Character soldier_shape{};
inline constexpr Fixed eye_below_top = 0.18;

enum Part : std::uint8_t { body, head };

struct Input {
    Fixed forward;  ///< At the wheel, the throttle.
    Fixed right;    ///< At the wheel, the steering.
    Angle yaw;
    Angle pitch;
    bool crouch = false;
    bool jump = false;
    bool fire = false;
    bool lob = false;
    bool use = false;  ///< Gets into the nearest truck, or out of it.

    static void describe(Fields<Input>& fields) {
        fields.add("forward", &Input::forward).range(-1, 1).precision(0.125);
        fields.add("right", &Input::right).range(-1, 1).precision(0.125);
        fields.add("yaw", &Input::yaw);
        fields.add("pitch", &Input::pitch).range(-89, 89);
        fields.add("crouch", &Input::crouch);
        fields.add("jump", &Input::jump).press();
        fields.add("fire", &Input::fire).press();
        fields.add("lob", &Input::lob).press();
        fields.add("use", &Input::use).press();
    }
};

struct Rules {
    Fixed run_speed = 7;
    Fixed jump_speed = 7;
    Fixed gravity = 20;
    Fixed truck_speed = 20;
    Fixed lift_speed = 3;
    Fixed weapon_range = 120;
    Fixed fire_interval_s = 0.2;
    int body_damage = 20;
    int head_damage = 50;
    Fixed fuse_s = 2;
    Fixed blast_radius = 6;
    int blast_damage = 90;
    Fixed respawn_s = 3;
    int raiders = 200;
    Fixed raider_speed = 3.5;
    int raider_damage = 8;
    int score_limit = 1000;
    Fixed time_limit_s = 600;

    static void describe(Fields<Rules>& fields) {
        fields.add("run_speed", &Rules::run_speed).range(0, 50);
        fields.add("jump_speed", &Rules::jump_speed).range(0, 50);
        fields.add("gravity", &Rules::gravity).range(0, 200);
        fields.add("truck_speed", &Rules::truck_speed).range(0, 50);
        fields.add("lift_speed", &Rules::lift_speed).range(0.1, 20);
        fields.add("weapon_range", &Rules::weapon_range).range(1, 1000);
        fields.add("fire_interval_s", &Rules::fire_interval_s).range(0, 60);
        fields.add("body_damage", &Rules::body_damage).range(0, 1000);
        fields.add("head_damage", &Rules::head_damage).range(0, 1000);
        fields.add("fuse_s", &Rules::fuse_s).range(0, 10);
        fields.add("blast_radius", &Rules::blast_radius).range(0.5, 50);
        fields.add("blast_damage", &Rules::blast_damage).range(0, 1000);
        fields.add("respawn_s", &Rules::respawn_s).range(0, 600);
        fields.add("raiders", &Rules::raiders).range(0, 10'000);
        fields.add("raider_speed", &Rules::raider_speed).range(0, 20);
        fields.add("raider_damage", &Rules::raider_damage).range(0, 1000);
        fields.add("score_limit", &Rules::score_limit).range(1, 1'000'000);
        fields.add("time_limit_s", &Rules::time_limit_s).range(1, 30'000);
    }
};

struct Soldier {
    static constexpr EntityKind kind{.name = "soldier",
                                     .per_seat = 1,
                                     .predicted = Predicted::by_owner,
                                     .priority = 8,
                                     .fogged = true,
                                     .reach = 0.6,
                                     .blocks = true};

    Vec3 position;  ///< Of the feet. This and the yaw are relative to what it rides.
    Angle yaw;
    Angle pitch;
    EntityId rides;
    std::uint8_t truck_seat = 0;  ///< Zero on foot, and 1 at the wheel.
    bool alive = false;
    bool crouched = false;
    std::uint8_t shots = 0;  ///< Wraps. Others draw a tracer when it changes.
    CharacterState motion;
    std::int16_t health = 0;
    Part struck_part = body;
    EntityId struck;  ///< Whom this step's shot hit, for the referee to settle.
    Step ready_at;    ///< When they may fire again; while dead, when they respawn.
    Step may_lob_at;

    static void describe(Fields<Soldier>& fields) {
        fields.add("position", &Soldier::position)
            .range(-extent, extent)
            .precision(0.02)
            .blended()
            .rewound()
            .locates();
        fields.add("yaw", &Soldier::yaw).precision(1.5).blended().orients();
        fields.add("pitch", &Soldier::pitch).range(-89, 89).precision(1.5).blended();
        fields.add("rides", &Soldier::rides).attaches();
        fields.add("truck_seat", &Soldier::truck_seat).range(0, 4);
        fields.add("alive", &Soldier::alive).rewound();
        fields.add("crouched", &Soldier::crouched).rewound();
        fields.add("shots", &Soldier::shots);
        fields.add("motion", &Soldier::motion).audience(Audience::owner);
        fields.add("health", &Soldier::health).range(0, 100).audience(Audience::owner);
        fields.add("struck_part", &Soldier::struck_part).audience(Audience::server);
        fields.add("struck", &Soldier::struck).audience(Audience::server);
        fields.add("ready_at", &Soldier::ready_at).audience(Audience::owner);
        fields.add("may_lob_at", &Soldier::may_lob_at).audience(Audience::owner);
    }

    Fixed height() const { return crouched ? soldier_shape.crouched_height : soldier_shape.height; }

    /// In its own space.
    Vec3 eye() const { return {0, height() - eye_below_top, 0}; }

    void hitboxes(Hitboxes& out) const {
        if (alive) {
            out.add_capsule(Capsule::standing_at({}, soldier_shape.radius, height() - 0.3), body);
            out.add_sphere(eye(), 0.2, head);
        }
    }
};

struct Truck {
    static constexpr EntityKind kind{.name = "truck",
                                     .capacity = 16,
                                     .predicted = Predicted::by_owner,
                                     .priority = 16,
                                     .reach = 3,
                                     .carries = true};

    /// Where each rider's feet are. The first drives.
    static constexpr std::array<Vec3, 4> seats{
        {{0.5, 0.9, 0.7}, {-0.5, 0.9, 0.7}, {0.55, 1.1, -1.2}, {-0.55, 1.1, -1.2}}};

    Vec3 position;
    Quat rotation;
    Angle heading;
    Fixed speed;
    CharacterState motion;
    std::array<EntityId, 4> riders{};
    Step last_used_at;
    std::uint16_t home = 0;  ///< Among the level's markers of trucks.

    static void describe(Fields<Truck>& fields) {
        fields.add("position", &Truck::position)
            .range(-extent, extent)
            .precision(0.02)
            .blended()
            .rewound()
            .locates();
        fields.add("rotation", &Truck::rotation).precision(0.25).blended().orients();
        fields.add("heading", &Truck::heading).audience(Audience::owner);
        fields.add("speed", &Truck::speed).audience(Audience::owner);
        fields.add("motion", &Truck::motion).audience(Audience::owner);
        fields.add("riders", &Truck::riders);
        fields.add("last_used_at", &Truck::last_used_at).audience(Audience::server);
        fields.add("home", &Truck::home).audience(Audience::server);
    }

    static void hitboxes(Hitboxes& out) { out.add_box({{-1.1, 0.3, -2.1}, {1.1, 1.1, 2.1}}); }
};

struct Lift {
    static constexpr EntityKind kind{
        .name = "lift", .capacity = 16, .priority = 16, .reach = 3, .carries = true};
    static constexpr Fixed half_width = 2;

    Vec3 position;  ///< Of the middle of its floor.
    Angle yaw;
    Fixed bottom;
    Fixed top;

    static void describe(Fields<Lift>& fields) {
        fields.add("position", &Lift::position)
            .range(-extent, extent)
            .precision(0.02)
            .blended()
            .rewound()
            .locates();
        fields.add("yaw", &Lift::yaw).orients();
        fields.add("bottom", &Lift::bottom);
        fields.add("top", &Lift::top);
    }

    static void hitboxes(Hitboxes& out) {
        out.add_box({{-half_width, -0.3, -half_width}, {half_width, 0, half_width}});
    }
};

struct Grenade {
    static constexpr EntityKind kind{
        .name = "grenade", .per_seat = 1, .predicted = Predicted::by_owner, .priority = 4};
    static constexpr Fixed radius = 0.12;

    Vec3 position;
    Vec3 velocity;
    Step bursts_at;

    static void describe(Fields<Grenade>& fields) {
        fields.add("position", &Grenade::position)
            .range(-extent, extent)
            .precision(0.04)
            .blended()
            .locates();
        fields.add("velocity", &Grenade::velocity).audience(Audience::owner);
        fields.add("bursts_at", &Grenade::bursts_at).audience(Audience::server);
    }
};

/// An enemy of both teams, which roams from its camp and goes for whoever comes near.
struct Raider {
    static constexpr EntityKind kind{
        .name = "raider", .capacity = 200, .priority = 2, .reach = 0.7};

    Vec3 position;
    Angle yaw;
    bool alive = false;
    std::int16_t health = 0;
    std::uint16_t camp = 0;
    std::uint16_t next_corner = 0;
    EntityId prey;
    Vec3 stride;  ///< In each step, until its next thought.
    List<Vec3, 8> corners;
    Step plans_at;
    Step ready_at;  ///< When it may strike again; while dead, when it respawns.

    static void describe(Fields<Raider>& fields) {
        fields.add("position", &Raider::position)
            .range(-extent, extent)
            .precision(0.04)
            .blended()
            .rewound()
            .locates();
        fields.add("yaw", &Raider::yaw).precision(6).blended().orients();
        fields.add("alive", &Raider::alive).rewound();
        fields.add("health", &Raider::health).audience(Audience::server);
        fields.add("camp", &Raider::camp).audience(Audience::server);
        fields.add("next_corner", &Raider::next_corner).audience(Audience::server);
        fields.add("prey", &Raider::prey).audience(Audience::server);
        fields.add("stride", &Raider::stride).audience(Audience::server);
        fields.add("corners", &Raider::corners).audience(Audience::server);
        fields.add("plans_at", &Raider::plans_at).audience(Audience::server);
        fields.add("ready_at", &Raider::ready_at).audience(Audience::server);
    }

    void hitboxes(Hitboxes& out) const {
        if (alive) {
            out.add_capsule({{0, 0.5, -0.1}, {0, 1.3, 0.15}, 0.45});
        }
    }
};

struct Score {
    static constexpr EntityKind kind{.name = "score", .per_seat = 1};

    std::uint16_t kills = 0;
    std::uint16_t deaths = 0;
    Text<32> name;

    static void describe(Fields<Score>& fields) {
        fields.add("kills", &Score::kills);
        fields.add("deaths", &Score::deaths);
        fields.add("name", &Score::name);
    }
};

struct Round {
    static constexpr EntityKind kind{.name = "round", .capacity = 1, .priority = 16};

    bool started = false;
    bool over = false;
    std::array<int, team_count> points{};
    Step ends_at;

    static void describe(Fields<Round>& fields) {
        fields.add("started", &Round::started);
        fields.add("over", &Round::over);
        fields.add("points", &Round::points);
        fields.add("ends_at", &Round::ends_at);
    }
};

struct Hit {
    static constexpr std::string_view name = "hit";

    EntityId attacker;
    EntityId victim;
    int damage = 0;

    static void describe(Fields<Hit>& fields) {
        fields.add("attacker", &Hit::attacker);
        fields.add("victim", &Hit::victim);
        fields.add("damage", &Hit::damage).range(0, 1000);
    }
};

struct Death {
    static constexpr std::string_view name = "death";

    Seat killer;  ///< Nobody for a raider or a fall.
    Seat victim;

    static void describe(Fields<Death>& fields) {
        fields.add("killer", &Death::killer);
        fields.add("victim", &Death::victim);
    }
};

struct Blast {
    static constexpr std::string_view name = "blast";

    Vec3 position;

    static void describe(Fields<Blast>& fields) {
        fields.add("position", &Blast::position).range(-extent, extent).precision(0.1).locates();
    }
};

/// Only ever an effect, on the shooter's own screen.
struct Tracer {
    static constexpr std::string_view name = "tracer";

    Vec3 from;
    Vec3 to;

    static void describe(Fields<Tracer>& fields) {
        fields.add("from", &Tracer::from);
        fields.add("to", &Tracer::to);
    }
};

struct Outcome {
    Team winner = 0;  ///< Zero is a draw.
    std::array<int, team_count> points{};

    static void describe(Fields<Outcome>& fields) {
        fields.add("winner", &Outcome::winner);
        fields.add("points", &Outcome::points);
    }
};

}  // namespace tactus::outpost
