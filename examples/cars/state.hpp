// The structs that Tactus sends, stores and configures.
#pragma once

#include <tactus/bullet.hpp>

namespace cars {

using namespace tactus;
using namespace tactus3d;

constexpr int team_count = 2;
constexpr int max_cars = 8;

struct Input {
    Fixed throttle;
    Fixed steer;  ///< From +z toward +x.
    bool jump = false;
    /// A player always sends true. A client sees other players' inputs at rest, which this tells
    /// apart from letting go.
    bool is_given = false;

    static void describe(Fields<Input>& fields) {
        fields.add("throttle", &Input::throttle).range(-1, 1).precision(0.125);
        fields.add("steer", &Input::steer).range(-1, 1).precision(0.125);
        fields.add("jump", &Input::jump).press();
        fields.add("is_given", &Input::is_given);
    }
};

struct Rules {
    Fixed top_speed = 18;
    Fixed gravity = 14;
    int winning_goals = 5;

    static void describe(Fields<Rules>& fields) {
        fields.add("top_speed", &Rules::top_speed).range(1, 50);
        fields.add("gravity", &Rules::gravity).range(1, 50);
        fields.add("winning_goals", &Rules::winning_goals).range(1, 1000);
    }
};

template <RigidBody T>
void describe_body(Fields<T>& fields) {
    fields.add("position", &T::position).blended().rewound().locates();
    fields.add("rotation", &T::rotation).blended().orients();
    fields.add("velocity", &T::velocity);
    fields.add("angular_velocity", &T::angular_velocity);
}

/// Everyone predicts every car, so that cars and the ball are drawn at the same moment.
struct Car {
    static constexpr EntityKind kind{
        .name = "car", .per_seat = 1, .predicted = Predicted::by_everyone, .always_relevant = true};
    static constexpr Vec3 half_size{0.9, 0.4, 1.5};
    static constexpr Fixed mass = 150;

    Vec3 position;
    Quat rotation;
    Vec3 velocity;
    Vec3 angular_velocity;
    // The driver's last controls, with which other clients predict it.
    Fixed throttle;
    Fixed steer;

    static constexpr Body body() {
        return {.shape = Body::box(half_size), .mass = mass, .friction = 0.1, .angular_damping = 1};
    }

    static void describe(Fields<Car>& fields) {
        describe_body(fields);
        fields.add("throttle", &Car::throttle).range(-1, 1);
        fields.add("steer", &Car::steer).range(-1, 1);
    }
};

struct Ball {
    static constexpr EntityKind kind{.name = "ball",
                                     .capacity = 1,
                                     .predicted = Predicted::by_everyone,
                                     .always_relevant = true};
    static constexpr Fixed radius = 1;

    Vec3 position;
    Quat rotation;
    Vec3 velocity;
    Vec3 angular_velocity;
    EntityId last_touched_by;

    static constexpr Body body() {
        return {.shape = Body::sphere(radius), .mass = 20, .restitution = 0.6, .damping = 0.3};
    }

    static void describe(Fields<Ball>& fields) {
        describe_body(fields);
        fields.add("last_touched_by", &Ball::last_touched_by);
    }
};

struct Score {
    static constexpr EntityKind kind{.name = "score", .capacity = 1};
    std::array<int, team_count> goals{};

    static void describe(Fields<Score>& fields) { fields.add("goals", &Score::goals); }
};

struct Goal {
    static constexpr std::string_view name = "goal";
    int team = 0;
    Seat scorer;  ///< Who touched the ball last, of either team.

    static void describe(Fields<Goal>& fields) {
        fields.add("team", &Goal::team);
        fields.add("scorer", &Goal::scorer);
    }
};

}  // namespace cars
