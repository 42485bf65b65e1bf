// A game as it was written for release 0.2, using what that release added. It is never edited: each
// later release must build it, and open what it stored.
#pragma once

#include <tactus/game.hpp>

namespace ferry {

using namespace tactus;
using namespace tactus3d;

struct Input {
    Fixed east;
    bool hooks = false;

    static void describe(Fields<Input>& fields) {
        fields.add("east", &Input::east).range(-1, 1).precision(0.25);
        fields.add("hooks", &Input::hooks).press();
    }
};

struct Rules {
    Fixed pace = 3;
    List<int, 4> tolls;

    static void describe(Fields<Rules>& fields) {
        fields.add("pace", &Rules::pace).range(0, 20);
        fields.add("tolls", &Rules::tolls).range(0, 99);
    }
};

struct Crate {
    std::uint32_t mark = 0;
    std::uint32_t weight = 0;

    static void describe(Fields<Crate>& fields) {
        fields.add("mark", &Crate::mark);
        fields.add("weight", &Crate::weight);
    }
};

struct Cargo {
    List<Crate, 200> crates;

    static void describe(Fields<Cargo>& fields) { fields.add("crates", &Cargo::crates); }
};

struct Sailor {
    static constexpr EntityKind kind{.name = "sailor",
                                     .per_seat = 1,
                                     .predicted = Predicted::by_owner,
                                     .reach = 1,
                                     .blocks = true};
    Vec3 position;
    Angle yaw;
    EntityId rides;
    CharacterState motion;
    List<Crate, 200> hold;

    static void describe(Fields<Sailor>& fields) {
        fields.add("position", &Sailor::position).precision(0.02).blended().rewound().locates();
        fields.add("yaw", &Sailor::yaw).precision(1).blended().orients();
        fields.add("rides", &Sailor::rides).attaches();
        fields.add("motion", &Sailor::motion).audience(Audience::owner);
        fields.add("hold", &Sailor::hold).audience(Audience::owner).was("bag");
    }

    static void hitboxes(Hitboxes& out) { out.add_capsule(Capsule::standing_at({}, 0.4, 1.8)); }
};

struct Raft {
    static constexpr EntityKind kind{
        .name = "raft", .capacity = 1, .priority = 16, .reach = 6, .was = "boat", .carries = true};
    Vec3 position;
    Quat rotation;
    int fares = 0;
    int corners_to_quay = 0;
    int patches = 0;

    static void describe(Fields<Raft>& fields) {
        fields.add("position", &Raft::position).precision(0.02).blended().rewound().locates();
        fields.add("rotation", &Raft::rotation).precision(0.25).blended().orients();
        fields.add("fares", &Raft::fares);
        fields.add("corners_to_quay", &Raft::corners_to_quay);
        fields.add("patches", &Raft::patches);
    }

    static void hitboxes(Hitboxes& out) { out.add_box({{-4, -0.3, -4}, {4, 0, 4}}); }
};

/// A command, an instruction, an event and an outbox message alike.
struct Fare {
    static constexpr std::string_view name = "fare";
    int coins = 0;

    static void describe(Fields<Fare>& fields) { fields.add("coins", &Fare::coins).range(0, 99); }
};

struct Horn {
    static constexpr std::string_view name = "horn";
};

struct Ferry {
    static constexpr std::string_view name = "ferry";
    static constexpr int version = 2;
    static constexpr std::array migration_drops{"sailor.mood"};
    using Input = ferry::Input;
    using Rules = ferry::Rules;
    using Entities = Types<Sailor, Raft>;
    using Events = Types<Fare, Horn>;
    using Commands = Types<Fare, Horn>;
    using Instructions = Types<Fare>;
    using Outbox = Types<Fare>;
    using Luggage = Cargo;
    using Outcome = Fare;

    static constexpr Character shape{
        .radius = 0.4, .height = 1.8, .crouched_height = 1.2, .step_height = 0.4};
    static constexpr int counterfeit = 99;

    static void start(const Referee<Ferry>& referee) { referee.spawn(Raft{.position = {0, 1, 0}}); }

    static void migrate(const Referee<Ferry>& referee, const WorldBeforePatch& old) {
        for (const WorldBeforePatch::Entity raft : old.all("raft")) {
            referee.find<Raft>(raft.became())->patches = raft.get<int>("patches") + 1;
        }
    }

    static void load_hold(Sailor& sailor, const Referee<Ferry>& referee, const PlayerInfo& info) {
        if (const std::optional<Cargo> cargo = referee.luggage_of(info)) {
            sailor.hold = cargo->crates;
            return;
        }
        for (std::uint32_t mark = 1;
             sailor.hold.push_back({mark * 0x9e3779b1U, ~mark * 0x85ebca6bU}); ++mark) {
        }
    }

    static void join(const Referee<Ferry>& referee, Seat seat, const PlayerInfo& info) {
        const Sailor sailor{.position = {0, 1.1, seat.index - 2}};
        load_hold(*referee.spawn_avatar(seat, sailor), referee, info);
        referee.log("{} boards with {} tolls", info.name, referee.rules().tolls.size());
    }

    static void seat_changed_hands(const Referee<Ferry>& referee, Seat seat,
                                   const PlayerInfo& info) {
        if (const Entity<Sailor> sailor = referee.avatar<Sailor>(seat)) {
            load_hold(*sailor, referee, info);
        }
    }

    static void leave(const Referee<Ferry>& referee, Seat /*seat*/, Seat::LeaveReason why) {
        referee.log("a sailor is gone: {}", why);
    }

    static void command(const Referee<Ferry>& referee, Seat seat, const Fare& fare) {
        if (fare.coins == counterfeit) {
            referee.kick(seat);
            referee.set_joinable(false);
        } else if (!referee.is_bot(seat) && referee.post(fare, seat)) {
            referee.avatar<Sailor>(seat)->hold.erase(0);
            referee.emit(fare, To::seat(seat));
            referee.record(fare, {.actor = seat});
        }
    }

    static void command(const Referee<Ferry>& referee, Seat /*seat*/, const Horn& horn) {
        referee.emit(horn, To::everyone().unreliably());
    }

    static void instruct(const Referee<Ferry>& referee, const Fare& fare) {
        referee.only<Raft>()->fares += fare.coins;
    }

    static void simulate(const Play<Ferry>& play) {
        for (const Entity<Sailor> sailor : play.each<Sailor>()) {
            const Input& input = play.input(sailor.owner());
            const auto seen = play.seen_by(sailor.owner());
            CharacterState& motion = sailor->motion;
            motion.velocity = {input.east * play.rules().pace, motion.velocity.y - 20 * play.dt(),
                               0};
            seen.walk(sailor.id(), shape, motion);
            if (input.hooks) {
                const Ray ray{seen.pose_of(sailor.id()).to_world(Vec3{0, 1, 0}), {0, 0, 1}, 30};
                const std::optional<Contact> wall = play.level().raycast(ray);
                seen.report_shot(ray, Impact{.distance = wall ? wall->distance : ray.range});
            }
        }
    }

    static void decide(const Referee<Ferry>& referee) {
        const Entity<Raft> raft = referee.only<Raft>();
        raft->rotation = Quat::about(
            {0, 1, 0}, Angle::degrees(static_cast<int>(referee.now().number / 4 % 360)));
        if (const auto path = raft->corners_to_quay == 0
                                  ? referee.find_path({-15, 0, 0}, {15, 0, 15})
                                  : std::nullopt) {
            raft->corners_to_quay = static_cast<int>(path->corners.size());
        }
    }

    static Outcome outcome(const WorldReader<Ferry>& world) {
        return {(*world.all<Raft>())->fares % 99};
    }

    struct Bot {
        static Input think(const Scene<Ferry>& scene, Random& random) {
            if (scene.now().number % 90 == 0) {
                scene.send(Fare{1});
                scene.send_unreliably(Horn{});
            }
            return {.east = scene.now().number / 20 % 2 == 0 ? 1 : -1,
                    .hooks = random.below(30) == 0};
        }
    };
};

}  // namespace ferry
