// The rules of starter: run about, and reach the coins before anyone else does.
#pragma once

#include <tactus/game.hpp>

namespace game {

using namespace tactus;

/// What a player sends at each step.
struct Input {
    Fixed east;
    Fixed north;

    static void describe(Fields<Input>& fields) {
        fields.add("east", &Input::east).range(-1, 1).precision(0.125);
        fields.add("north", &Input::north).range(-1, 1).precision(0.125);
    }
};

/// The keys of a map's [rules].
struct Rules {
    Fixed speed = 6;

    static void describe(Fields<Rules>& fields) { fields.add("speed", &Rules::speed).range(0, 50); }
};

struct Runner {
    static constexpr EntityKind kind{
        .name = "runner", .per_seat = 1, .predicted = Predicted::by_owner};
    Vec3 position;
    int score = 0;

    static void describe(Fields<Runner>& fields) {
        fields.add("position", &Runner::position).precision(0.02).blended().locates();
        fields.add("score", &Runner::score);
    }
};

struct Coin {
    static constexpr EntityKind kind{.name = "coin", .capacity = 5};
    Vec3 position;

    static void describe(Fields<Coin>& fields) {
        fields.add("position", &Coin::position).precision(0.02).locates();
    }
};

struct Collected {
    static constexpr std::string_view name = "collected";
    Seat by;

    static void describe(Fields<Collected>& fields) { fields.add("by", &Collected::by); }
};

struct Game {
    static constexpr std::string_view name = "starter";
    static constexpr int version = 1;  // Raise it when the rules change.
    using Input = game::Input;
    using Rules = game::Rules;
    using Entities = Types<Runner, Coin>;
    using Events = Types<Collected>;

    static Vec3 anywhere(const Referee<Game>& referee) {
        const Fixed edge = 9;
        return {referee.random().between(-edge, edge), 0, referee.random().between(-edge, edge)};
    }

    static void join(const Referee<Game>& referee, Seat seat, const PlayerInfo& /*info*/) {
        referee.spawn_avatar(seat, Runner{.position = anywhere(referee)});
    }

    /// Runs on the server, and ahead of it on each client for that player's own runner.
    static void simulate(const Play<Game>& play) {
        for (const Entity<Runner> runner : play.each<Runner>()) {
            const Input& input = play.input(runner.owner());
            const Vec3 wish = clamp_length({input.east, 0, input.north}, 1) * play.rules().speed;
            const Box body = Box::standing_at(runner->position, 0.4, 1.8);
            runner->position += play.level().move(body, wish * play.dt()).travelled;
        }
    }

    /// Runs on the server alone.
    static void decide(const Referee<Game>& referee) {
        if (referee.all<Coin>().count() < Coin::kind.capacity) {
            referee.spawn(Coin{anywhere(referee)});
        }
        for (const Entity<Coin> coin : referee.each<Coin>()) {
            for (const Entity<Runner> runner : referee.each<Runner>()) {
                if (length(runner->position - coin->position) < 0.8) {
                    ++runner->score;
                    referee.emit(Collected{runner.owner()});
                    referee.destroy(coin.id());
                    break;
                }
            }
        }
    }

    /// Plays in scenarios and load tests.
    struct Bot {
        static Input think(const Scene<Game>& scene, Random& /*random*/) {
            const auto self = scene.avatar<Runner>();
            Vec3 nearest{100, 0, 0};
            for (const Entity<const Coin> coin : scene.all<Coin>()) {
                if (self && length(coin->position - self->position) < length(nearest)) {
                    nearest = coin->position - self->position;
                }
            }
            const Vec3 way = clamp_length(nearest, 1);
            return {.east = way.x, .north = way.z};
        }
    };
};

}  // namespace game
