// The structs that Tactus sends, stores and configures.
#pragma once

#include <array>
#include <cmath>

#include <tactus/game.hpp>

namespace heist {

using namespace tactus;

constexpr int team_count = 2;
constexpr float reach = 1.5F;

struct Point {
    float x = 0;
    float y = 0;
    float z = 0;

    static void describe(Fields<Point>& fields) {
        fields.add("x", &Point::x);
        fields.add("y", &Point::y);
        fields.add("z", &Point::z);
    }
};

inline float to_float(Fixed value) {
    return static_cast<float>(value.to_double());
}

inline Point to_point(Vec3 place) {
    return {to_float(place.x), to_float(place.y), to_float(place.z)};
}

inline float distance(Point a, Point b) {
    return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z);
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
    Fixed crack_s = 1;
    Fixed restock_s = 5;
    int safe_loot = 50;
    int winning_loot = 500;

    static void describe(Fields<Rules>& fields) {
        fields.add("speed", &Rules::speed).range(0, 20);
        fields.add("crack_s", &Rules::crack_s).range(0, 60);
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
    Point position;
    Kit kit;
    int loot = 0;
    Step cracks_at;

    static void describe(Fields<Thief>& fields) {
        fields.add("position", &Thief::position)
            .range(-8192, 8192)
            .precision(0.02)
            .blended()
            .locates();
        fields.add("kit", &Thief::kit).audience(Audience::owner);
        fields.add("loot", &Thief::loot).audience(Audience::team);
        fields.add("cracks_at", &Thief::cracks_at).audience(Audience::server);
    }
};

struct Safe {
    static constexpr EntityKind kind{.name = "safe", .capacity = 16};
    Point position;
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
    Point position;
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
