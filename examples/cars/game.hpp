// The rules: two teams of cars knock a ball into each other's goal.
#pragma once

#include "state.hpp"

namespace cars {

struct Game {
    static constexpr std::string_view name = "cars";
    static constexpr int version = 1;
    using Input = cars::Input;
    using Rules = cars::Rules;
    using Entities = Types<Car, Ball, Score>;
    using Events = Types<Goal>;
    using Assets = LevelShape;

    struct Scratch {
        RigidBodies bodies{{.max_bodies = max_cars + 1, .max_contacts = 128}};
    };

    static std::optional<Problem> load(const Level& level, const Rules& rules, LevelShape& shape);
    static void start(const Referee<Game>& referee);
    static void join(const Referee<Game>& referee, Seat seat, const PlayerInfo& info);
    static void disconnect(const Referee<Game>& referee, Seat seat);
    static void simulate(const Play<Game>& play);
    static void decide(const Referee<Game>& referee);

    struct Bot {
        static Input think(const Scene<Game>& scene, Random& random);
    };
};

constexpr Vec3 up{0, 1, 0};
constexpr Vec3 ahead{0, 0, 1};
constexpr Vec3 ball_drop{0, 4, 0};

/// The middle of the goal line that a team defends. The pitch is centred on the origin.
inline Vec3 goal_of(const Level& level, Team team) {
    return level.markers("goal")[team - 1].position;
}

inline Team opponent_of(Team team) {
    return team == 1 ? 2 : 1;
}

inline Car at_kickoff(const Level& level, Team team, Seat seat) {
    const Vec3 goal = goal_of(level, team);
    const Vec3 across = cross(up, normalize(goal)) * (seat.index * 3 - (max_cars - 1) * 3 / 2);
    return {.position = goal / 2 + across + up * Car::half_size.y,
            .rotation = Quat::from_angles(atan2(-goal.x, -goal.z))};
}

inline void kick_off(const Referee<Game>& referee) {
    for (const Entity<Car> car : referee.each<Car>()) {
        *car = at_kickoff(referee.level(), car.team(), car.owner());
        referee.teleport(car.id());
    }
    const Entity<Ball> ball = referee.only<Ball>();
    *ball = {.position = ball_drop};
    referee.teleport(ball.id());
}

/// A car is a box that slides. These forces stand in for its wheels.
inline void drive(const Play<Game>& play, Car& car, bool jumps) {
    constexpr Fixed acceleration = 16;   // Metres a second squared, from rest.
    constexpr Fixed grip = 8;            // The share of a skid or of a wrong turn lost in a second.
    constexpr Fixed turn_rate = 2.8;     // Radians a second.
    constexpr Fixed jump_speed = 6;      // Metres a second.
    constexpr Fixed righting = 4000;     // Newton metres: enough to roll off its roof.
    constexpr Fixed wheel_travel = 0.2;  // Metres.

    const Vec3 roof = car.rotation * up;
    const Vec3 nose = car.rotation * ahead;
    if (!play.level().raycast({car.position, -roof, Car::half_size.y + wheel_travel})) {
        const Vec3 axis = roof.y < 0 ? nose : cross(roof, up);
        apply_torque(car, axis * righting, play.dt());
        return;
    }
    const Vec3 side = cross(roof, nose);
    const Fixed push = car.throttle - dot(car.velocity, nose) / play.rules().top_speed;
    apply_force(car, nose * (std::clamp<Fixed>(push, -2, 2) * acceleration * Car::mass), play.dt());

    const Fixed held = std::min<Fixed>(grip * play.dt(), 1);
    car.velocity -= side * (dot(car.velocity, side) * held);
    car.angular_velocity +=
        roof * ((car.steer * turn_rate - dot(car.angular_velocity, roof)) * held);
    if (jumps && dot(car.velocity, roof) < 1) {
        apply_impulse(car, roof * (jump_speed * Car::mass));
    }
}

inline std::optional<Problem> Game::load(const Level& level, const Rules& /*rules*/,
                                         LevelShape& shape) {
    if (level.markers("goal").size() != team_count) {
        return Problem{"level.markers needs two of type goal: team 1's, then team 2's"};
    }
    shape = LevelShape(level);
    return std::nullopt;
}

inline void Game::start(const Referee<Game>& referee) {
    referee.spawn(Score{});
    referee.spawn(Ball{.position = ball_drop});
}

inline void Game::join(const Referee<Game>& referee, Seat seat, const PlayerInfo& info) {
    if (seat.index >= max_cars) {
        return;
    }
    int lead = 0;
    for (const Entity<const Car> car : referee.all<Car>()) {
        lead += car.team() == 1 ? 1 : -1;
    }
    const Team smaller = lead > 0 ? 2 : 1;
    const Team team = info.team >= 1 && info.team <= team_count ? info.team : smaller;
    referee.set_team(seat, team);
    referee.spawn_avatar(seat, at_kickoff(referee.level(), team, seat));
}

inline void Game::disconnect(const Referee<Game>& referee, Seat seat) {
    if (const Entity<Car> car = referee.avatar<Car>(seat)) {
        car->throttle = 0;
        car->steer = 0;
    }
}

inline void Game::simulate(const Play<Game>& play) {
    for (const Entity<Car> car : play.each<Car>()) {
        const Input& input = play.input(car.owner());
        if (input.is_given) {
            car->throttle = input.throttle;
            car->steer = input.steer;
        }
        drive(play, *car, input.jump);
    }
    RigidBodies& bodies = play.scratch().bodies;
    bodies.step<Car, Ball>(play, play.assets(), up * -play.rules().gravity);

    for (const Entity<Ball> ball : play.each<Ball>()) {
        for (const BodyContact& contact : bodies.contacts()) {
            if (contact.involves(ball.id()) && contact.other_than(ball.id())) {
                ball->last_touched_by = contact.other_than(ball.id());
            }
        }
    }
}

inline void Game::decide(const Referee<Game>& referee) {
    const Entity<Ball> ball = referee.only<Ball>();
    for (Team team = 1; team <= team_count && !referee.finished(); ++team) {
        const Vec3 line = goal_of(referee.level(), opponent_of(team));
        if (dot(ball->position - line, normalize(line)) < Ball::radius) {
            continue;
        }
        const Entity<Car> scorer = referee.find<Car>(ball->last_touched_by);
        referee.emit(Goal{team, scorer ? scorer.owner() : Seat{}});
        if (++referee.only<Score>()->goals[team - 1] >= referee.rules().winning_goals) {
            referee.finish();
        }
        kick_off(referee);
    }
}

/// It drives at the side of the ball that is away from the goal that it attacks.
inline Input Game::Bot::think(const Scene<Game>& scene, Random& random) {
    const auto self = scene.avatar<Car>();
    const auto ball = scene.only<Ball>();
    if (!self || !ball) {
        return {.is_given = true};
    }
    const Vec3 shot = normalize(goal_of(scene.level(), opponent_of(self.team())) - ball->position);
    const Vec3 to_ball = ball->position - self->position;
    const Fixed run_up = std::clamp<Fixed>(length(to_ball) / 2, 1, 8);
    const Vec3 way = to_ball + ball->velocity * 0.2 - shot * run_up;
    const Fixed off_course = (atan2(way.x, way.z) - self->rotation.yaw()).to_degrees();
    return {.throttle = abs(off_course) < 40 ? Fixed{1} : Fixed{0.25},
            .steer = std::clamp<Fixed>(off_course / 25, -1, 1),
            .jump = length(self->velocity) < 1 && random.chance(0.01),
            .is_given = true};
}

}  // namespace cars
