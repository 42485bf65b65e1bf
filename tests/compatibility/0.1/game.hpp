// A game as it was written for release 0.1, using much of the API. It is never edited: each later
// release must build it, and open what it stored.
#pragma once

#include <tactus/game.hpp>

namespace relic {

using namespace tactus;

struct Input {
    Fixed east;
    Angle aim;
    bool zaps = false;

    static void describe(Fields<Input>& fields) {
        fields.add("east", &Input::east).range(-1, 1).precision(0.25);
        fields.add("aim", &Input::aim);
        fields.add("zaps", &Input::zaps).press();
    }
};

struct Rules {
    Fixed pace = 3;

    static void describe(Fields<Rules>& fields) { fields.add("pace", &Rules::pace).range(0, 20); }
};

struct Charm {
    Text<8> label;
    std::array<std::int16_t, 2> runes{};

    static void describe(Fields<Charm>& fields) {
        fields.add("label", &Charm::label);
        fields.add("runes", &Charm::runes);
    }
};

struct Satchel {
    List<Charm, 3> charms;
    std::int64_t shards = 0;

    static void describe(Fields<Satchel>& fields) {
        fields.add("charms", &Satchel::charms);
        fields.add("shards", &Satchel::shards);
    }
};

struct Seeker {
    static constexpr EntityKind kind{
        .name = "seeker", .per_seat = 1, .predicted = Predicted::by_owner, .priority = 4};
    Vec3 position;
    Satchel satchel;
    EntityId zapped;

    static void describe(Fields<Seeker>& fields) {
        fields.add("position", &Seeker::position).precision(0.02).blended().rewound().locates();
        fields.add("satchel", &Seeker::satchel).audience(Audience::owner);
        fields.add("zapped", &Seeker::zapped).audience(Audience::server);
    }

    void hitboxes(Hitboxes& out) const { out.add_sphere(position, 0.5); }
};

struct Tablet {
    static constexpr EntityKind kind{.name = "tablet", .capacity = 1};
    Text<12> words;
    float glow = 0.5F;
    int omens = 0;

    static void describe(Fields<Tablet>& fields) {
        fields.add("words", &Tablet::words).writable(Conflict::merge);
        fields.add("glow", &Tablet::glow).range(0, 1).precision(0.125);
        fields.add("omens", &Tablet::omens);
    }
};

/// A command, an instruction, an event and an outbox message alike.
struct Offering {
    static constexpr std::string_view name = "offering";
    int shards = 0;

    static void describe(Fields<Offering>& fields) {
        fields.add("shards", &Offering::shards).range(0, 99);
    }
};

struct Spark {
    static constexpr std::string_view name = "spark";
};

struct Relic {
    static constexpr std::string_view name = "relic";
    static constexpr int version = 1;
    using Input = relic::Input;
    using Rules = relic::Rules;
    using Entities = Types<Seeker, Tablet>;
    using Events = Types<Offering, Spark>;
    using Commands = Types<Offering>;
    using Instructions = Types<Offering>;
    using Outbox = Types<Offering>;
    using Luggage = Satchel;
    using Outcome = Offering;

    static void start(const Referee<Relic>& referee) { referee.spawn(Tablet{.words = "blank"}); }

    static void join(const Referee<Relic>& referee, Seat seat, const PlayerInfo& info) {
        const Satchel satchel = referee.luggage_of(info).value_or(Satchel{});
        referee.spawn_avatar(seat, Seeker{.position = {4 * seat.index, 0, 0}, .satchel = satchel});
    }

    static bool may_edit(const Referee<Relic>& referee, Seat seat, EntityId /*id*/) {
        return referee.is_connected(seat);
    }

    static void command(const Referee<Relic>& referee, Seat seat, const Offering& offering) {
        if (referee.post(offering, seat)) {
            referee.avatar<Seeker>(seat)->satchel.shards -= offering.shards;
            referee.emit(offering, To::seat(seat));
            referee.record(offering, {.actor = seat});
            referee.landmark(offering);
        }
    }

    static void instruct(const Referee<Relic>& referee, const Offering& offering) {
        referee.only<Tablet>()->omens += offering.shards;
    }

    static void fate(const Referee<Relic>& referee, Random random) {
        referee.only<Tablet>()->omens += static_cast<int>(random.below(100));
    }

    static void simulate(const Play<Relic>& play) {
        for (const Entity<Seeker> seeker : play.each<Seeker>()) {
            const Input& input = play.input(seeker.owner());
            const Vec3 stride{input.east * play.rules().pace * play.dt(), 0, 0};
            seeker->position +=
                play.level().move(Box::standing_at(seeker->position, 0.5, 1), stride).travelled;
            if (input.zaps) {
                const Ray ray{seeker->position, direction(input.aim), 30};
                seeker->zapped = play.seen_by(seeker.owner()).raycast(ray).entity;
                play.effect(Spark{});
            }
        }
    }

    static void decide(const Referee<Relic>& referee) {
        for (const Entity<Seeker> seeker : referee.each<Seeker>()) {
            seeker->satchel.shards += std::exchange(seeker->zapped, {}) ? 1 : 0;
        }
    }

    static Outcome outcome(const WorldReader<Relic>& world) {
        return {(*world.all<Tablet>())->omens % 100};
    }

    struct Bot {
        static Input think(const Scene<Relic>& scene, Random& random) {
            if (scene.now().number % 90 == 0) {
                scene.send(Offering{1});
            }
            return {.east = scene.now().number / 60 % 2 == 0 ? 1 : -1,
                    .aim = Angle::degrees(scene.seat().index == 0 ? 90 : -90),
                    .zaps = random.below(30) == 0};
        }
    };
};

}  // namespace relic
