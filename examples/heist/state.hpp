// The structs that Tactus sends, stores and configures.
#pragma once

#include <array>
#include <cmath>

#include <tactus/game.hpp>

namespace heist {

using namespace tactus;

constexpr int team_count = 2;
constexpr Fixed reach = 1.5;

/// Whether nothing stands between two places on the ground, at the height of a knee.
inline bool is_clear(const Level& level, Vec3 from, Vec3 to) {
    constexpr Vec3 knee{0, 0.5, 0};
    return level.line_of_sight(from + knee, to + knee);
}

inline float to_float(Fixed value) {
    return static_cast<float>(value.to_double());
}

struct Input {
    float east = 0;
    float north = 0;
    bool use = false;

    static void describe(Fields<Input>& fields) {
        fields.add("east", &Input::east).range(-1, 1).precision(0.125);
        fields.add("north", &Input::north).range(-1, 1).precision(0.125);
        fields.add("use", &Input::use);
    }
};

struct Rules {
    float speed = 6;
    float crack_s = 1;
    Fixed restock_s = 5;
    int safe_loot = 50;
    int winning_loot = 500;

    static void describe(Fields<Rules>& fields) {
        fields.add("speed", &Rules::speed).range(0, 20);
        fields.add("crack_s", &Rules::crack_s).range(0.01, 60);
        fields.add("restock_s", &Rules::restock_s).range(0, 3600);
        fields.add("safe_loot", &Rules::safe_loot).range(1, 1000);
        fields.add("winning_loot", &Rules::winning_loot).range(1, 1'000'000);
    }
};

struct Kit {
    int lockpicks = 10;
    int bag = 50;

    static void describe(Fields<Kit>& fields) {
        fields.add("lockpicks", &Kit::lockpicks).range(0, 99);
        fields.add("bag", &Kit::bag).range(1, 1000);
    }
};

struct Thief {
    static constexpr EntityKind kind{
        .name = "thief", .per_seat = 1, .predicted = Predicted::by_owner};
    Vec3 position;
    tactus3d::CharacterState motion;
    Kit kit;
    int loot = 0;
    float cracked = 0;  ///< How far they are with a safe, from 0 to 1.

    static void describe(Fields<Thief>& fields) {
        fields.add("position", &Thief::position)
            .range(-8192, 8192)
            .precision(0.02)
            .blended()
            .locates();
        fields.add("motion", &Thief::motion).audience(Audience::owner);
        fields.add("kit", &Thief::kit).audience(Audience::owner);
        fields.add("loot", &Thief::loot).audience(Audience::team);
        fields.add("cracked", &Thief::cracked).audience(Audience::server);
    }
};

struct Safe {
    static constexpr EntityKind kind{.name = "safe", .capacity = 16};
    Vec3 position;
    int loot = 0;
    Step restocks_at;

    static void describe(Fields<Safe>& fields) {
        fields.add("position", &Safe::position).locates();
        fields.add("loot", &Safe::loot);
        fields.add("restocks_at", &Safe::restocks_at).audience(Audience::server);
    }
};

struct Van {
    static constexpr EntityKind kind{
        .name = "van", .capacity = team_count, .always_relevant = true};
    Vec3 position;
    int loot = 0;

    static void describe(Fields<Van>& fields) {
        fields.add("position", &Van::position).locates();
        fields.add("loot", &Van::loot);
    }
};

struct Banked {
    static constexpr std::string_view name = "banked";
    int team = 0;
    int loot = 0;
    int lockpicks_left = 0;

    static void describe(Fields<Banked>& fields) {
        fields.add("team", &Banked::team);
        fields.add("loot", &Banked::loot);
        fields.add("lockpicks_left", &Banked::lockpicks_left);
    }
};

struct Haul {
    int winner = 0;
    std::array<int, team_count> loot{};

    static void describe(Fields<Haul>& fields) {
        fields.add("winner", &Haul::winner);
        fields.add("loot", &Haul::loot);
    }
};

}  // namespace heist
