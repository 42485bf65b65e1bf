// A short game that leans on every part of the game API: a predicted rocket, a ball that nobody
// owns, an inventory, and a door that blocks a rewound shot.
#pragma once

#include <tactus/game.hpp>

namespace trial {

using namespace tactus;

struct Input {
    Fixed east;
    Fixed north;
    Angle aim;
    bool shoot = false;
    bool launch = false;

    static void describe(Fields<Input>& fields) {
        fields.add("east", &Input::east).range(-1, 1).precision(0.125);
        fields.add("north", &Input::north).range(-1, 1).precision(0.125);
        fields.add("aim", &Input::aim);
        fields.add("shoot", &Input::shoot).press();
        fields.add("launch", &Input::launch).press();
    }
};

struct Rules {
    Fixed speed = 6;
    Text<16> greeting = "hello";

    static void describe(Fields<Rules>& fields) {
        fields.add("speed", &Rules::speed).range(0, 50);
        fields.add("greeting", &Rules::greeting);
    }
};

struct Item {
    std::uint8_t sort = 0;
    std::int16_t count = 0;

    static void describe(Fields<Item>& fields) {
        fields.add("sort", &Item::sort);
        fields.add("count", &Item::count).range(0, 999);
    }
};

struct Runner {
    static constexpr EntityKind kind{
        .name = "runner", .per_seat = 1, .predicted = Predicted::by_owner};

    Vec3 position;
    Angle facing;
    int wounds = 0;
    int shots = 0;
    int absences = 0;
    bool away = false;
    List<Item, 8> inventory;
    EntityId struck;

    static void describe(Fields<Runner>& fields) {
        fields.add("position", &Runner::position).precision(0.02).blended().rewound().locates();
        fields.add("facing", &Runner::facing).precision(0.5).blended();
        fields.add("wounds", &Runner::wounds).audience(Audience::team);
        fields.add("shots", &Runner::shots);
        fields.add("absences", &Runner::absences);
        fields.add("away", &Runner::away);
        fields.add("inventory", &Runner::inventory).audience(Audience::owner);
        fields.add("struck", &Runner::struck).audience(Audience::server);
    }

    void hitboxes(Hitboxes& out) const { out.add_sphere(position, 0.5); }
};

struct Rocket {
    static constexpr EntityKind kind{
        .name = "rocket", .per_seat = 4, .predicted = Predicted::by_owner};

    Vec3 position;
    Vec3 velocity;
    Step burns_out;

    static void describe(Fields<Rocket>& fields) {
        fields.add("position", &Rocket::position).precision(0.02).blended();
        fields.add("velocity", &Rocket::velocity).audience(Audience::owner);
        fields.add("burns_out", &Rocket::burns_out).audience(Audience::owner);
    }
};

struct Ball {
    static constexpr EntityKind kind{
        .name = "ball", .capacity = 1, .predicted = Predicted::by_everyone};

    Vec3 position;
    Vec3 velocity;

    static void describe(Fields<Ball>& fields) {
        fields.add("position", &Ball::position).blended();
        fields.add("velocity", &Ball::velocity);
    }
};

struct SeatHandshakes {
    static constexpr EntityKind kind{.name = "door", .capacity = 1};

    bool shut = false;

    static void describe(Fields<SeatHandshakes>& fields) {
        fields.add("shut", &SeatHandshakes::shut).rewound();
    }

    void hitboxes(Hitboxes& out) const {
        if (shut) {
            out.add_box({{4, -2, -2}, {5, 2, 2}});
        }
    }
};

struct Crate {
    static constexpr EntityKind kind{.name = "crate", .capacity = 16, .filtered = true};

    Vec3 position;
    int dents = 0;

    static void describe(Fields<Crate>& fields) {
        fields.add("position", &Crate::position).precision(0.02).blended().locates();
        fields.add("dents", &Crate::dents);
    }
};

struct Bang {
    static constexpr std::string_view name = "bang";
};

struct Dropped {
    static constexpr std::string_view name = "dropped";

    EntityId crate;

    static void describe(Fields<Dropped>& fields) { fields.add("crate", &Dropped::crate); }
};

/// A command, and the event that passes it on.
struct Say {
    static constexpr std::string_view name = "say";

    Text<1500> text;

    static void describe(Fields<Say>& fields) { fields.add("text", &Say::text); }
};

struct Order {
    static constexpr std::string_view name = "order";

    enum class Verb : std::uint8_t {
        toggle_door,
        take,
        drop,
        scatter,
        dent,
        smash,
        warp,
        finish,
        give_up,
        stir,
        rally
    };

    Verb verb = Verb::toggle_door;
    EntityId target;
    int number = 0;

    static void describe(Fields<Order>& fields) {
        fields.add("verb", &Order::verb).range(0, 10);
        fields.add("target", &Order::target);
        fields.add("number", &Order::number).range(0, 4000);
    }
};

struct Trial {
    static constexpr std::string_view name = "trial";
    static constexpr int version = 1;

    using Input = trial::Input;
    using Rules = trial::Rules;
    using Entities = Types<Runner, Rocket, Ball, SeatHandshakes, Crate>;
    using Events = Types<Bang, Dropped, Say>;
    using Commands = Types<Say, Order>;

    static void start(const Referee<Trial>& referee) {
        referee.spawn(Ball{.position = {0, 0, -3}});
        referee.spawn(SeatHandshakes{});
    }

    static void join(const Referee<Trial>& referee, Seat seat, const PlayerInfo&) {
        referee.spawn_avatar(seat, Runner{.position = {10 * seat.index, 0, 0}});
    }

    static void disconnect(const Referee<Trial>& referee, Seat seat) {
        referee.avatar<Runner>(seat)->away = true;
        ++referee.avatar<Runner>(seat)->absences;
    }

    static void reconnect(const Referee<Trial>& referee, Seat seat) {
        referee.avatar<Runner>(seat)->away = false;
    }

    /// Team 9 is blind to crates.
    static bool can_see(const WorldReader<Trial>& world, Seat seat, EntityId) {
        return world.team_of(seat) != 9;
    }

    static void simulate(const Play<Trial>& play) {
        const Entity<Ball> ball = play.only<Ball>();
        for (const Entity<Runner> runner : play.each<Runner>()) {
            const Input& input = play.input(runner.owner());
            const Vec3 velocity = Vec3{input.east, 0, input.north} * play.rules().speed;
            runner->position += velocity * play.dt();
            runner->facing = input.aim;
            if (ball && length(ball->position - runner->position) < 1) {
                ball->velocity = velocity * 2;
            }
            if (input.shoot) {
                const Ray ray{runner->position, direction(input.aim), 100};
                runner->struck = play.seen_by(runner.owner()).raycast(ray).entity;
                ++runner->shots;
                play.effect(Bang{});
            }
            if (input.launch) {
                play.spawn(runner.owner(),
                           Rocket{runner->position, direction(input.aim) * 20, play.after(1)});
            }
        }
        for (const Entity<Rocket> rocket : play.each<Rocket>()) {
            rocket->position += rocket->velocity * play.dt();
            if (play.now() >= rocket->burns_out) {
                play.destroy(rocket.id());
            }
        }
        if (ball) {
            ball->position += ball->velocity * play.dt();
            ball->velocity = ball->velocity * 0.98;
        }
    }

    static void decide(const Referee<Trial>& referee) {
        for (const Entity<Runner> shooter : referee.each<Runner>()) {
            if (const Entity<Runner> victim = referee.find<Runner>(shooter->struck)) {
                ++victim->wounds;
            }
            shooter->struck = {};
        }
    }

    static void command(const Referee<Trial>& referee, Seat, const Say& say) { referee.emit(say); }

    static void command(const Referee<Trial>& referee, Seat seat, const Order& order) {
        const Entity<Runner> runner = referee.avatar<Runner>(seat);
        const Entity<Crate> crate = referee.find<Crate>(order.target);
        switch (order.verb) {
            using enum Order::Verb;
            case toggle_door:
                referee.only<SeatHandshakes>()->shut = !referee.only<SeatHandshakes>()->shut;
                break;
            case take:
                runner->inventory.push_back({7, static_cast<std::int16_t>(order.number)});
                break;
            case smash: referee.destroy(crate ? crate.id() : EntityId{}); break;
            case give_up: referee.eliminate(seat); break;
            case rally: referee.signal_combat(order.number); break;
            case stir:
                for (const Entity<Crate> each : referee.each<Crate>()) {
                    each->position.y = referee.random().between(Fixed{0}, Fixed{1});
                    ++each->dents;
                }
                break;
            case finish: referee.finish(); break;
            case scatter:
                for (int count = 0; count < order.number; ++count) {
                    referee.spawn(Crate{.position = {count % 50, 0, count / 50}});
                }
                break;
            case drop:
                if (const Entity<Crate> dropped =
                        referee.spawn(Crate{.position = runner->position})) {
                    referee.emit(Dropped{dropped.id()});
                }
                break;
            case dent:
                if (crate) {
                    ++crate->dents;
                    crate->position.y += 1;
                }
                break;
            case warp:
                runner->position = {order.number, 0, 50};
                referee.teleport(runner.id());
                break;
        }
    }
};

}  // namespace trial
