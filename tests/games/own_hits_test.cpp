// A game that judges its own hits, has a stand-in, and overflows. It also has names of its own that
// 3D games get from Tactus.
#define TACTUS_CHECK_OVERFLOW
#include <gtest/gtest.h>

#include <tactus/app/simulator/simulator.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/game.hpp>
#include <tactus/replay/shot.hpp>

#include "support/recorded.hpp"

using namespace tactus;

struct Quat {};

[[maybe_unused]] static Vec3 cross(Vec3 a, Vec3 /*b*/) {
    return a;
}

static Vec3 normalize(Vec3 vector) {
    return cross(vector / length(vector), {});
}

struct Swing {
    bool swings = false;

    static void describe(Fields<Swing>& fields) { fields.add("swings", &Swing::swings).press(); }
};

struct Fencer {
    static constexpr EntityKind kind{
        .name = "fencer", .per_seat = 1, .predicted = Predicted::by_owner};

    Vec3 position;

    static void describe(Fields<Fencer>& fields) {
        fields.add("position", &Fencer::position).rewound().locates();
    }
};

struct Fencing {
    static constexpr std::string_view name = "fencing";
    static constexpr int version = 1;
    using Input = Swing;
    using Entities = Types<Fencer>;

    static void start(const Referee<Fencing>& referee) { referee.spawn(seat_at(1), Fencer{}); }

    static void join(const Referee<Fencing>& referee, Seat seat, const PlayerInfo&) {
        referee.spawn_avatar(seat, Fencer{{seat.index * 2, 0, 0}});
    }

    static void simulate(const Play<Fencing>& play) {
        for (const Entity<Fencer> fencer : play.each<Fencer>()) {
            if (!play.input(fencer.owner()).swings) {
                continue;
            }
            const Seen<Fencing> seen = play.seen_by(fencer.owner());
            seen.each<Fencer>([&](EntityId id, const Fencer& other) {
                if (id != fencer.id()) {
                    seen.report_shot(
                        {fencer->position, normalize(other.position - fencer->position), 3},
                        {id, 7, 2, other.position});
                }
            });
        }
    }

    static void decide(const Referee<Fencing>& referee) {
        if (referee.now() == Step{200}) {
            const Fixed range = Fixed{static_cast<int>(referee.now().number)};
            referee.signal_combat(range * range);
        }
    }

    struct Bot {
        static Swing think(const Scene<Fencing>& scene, Random&) {
            return {scene.now().number % 30 == 29};
        }
    };
};

namespace tactus::detail {
namespace {

HostedMap fencing_map() {
    const std::array games{&game_type<Fencing>()};
    return read_map_config(ConfigTable::parse("game = 'fencing'\nmax_players = 2", "fencing.toml"),
                           games);
}

TEST(OwnHits, TheSimulatorCountsThemAndAPersonGetsTheStandInsSeat) {
    const Figures report = simulate({.hosted = fencing_map(), .players = 2, .length = 6s}, {});
    EXPECT_EQ(report.number("avatars"), 2);
    EXPECT_GT(report.number("shots_on_target"), 10);
    EXPECT_EQ(report.number("on_target_hit_share"), 1);
    EXPECT_EQ(std::get<Figures::Texts>(*report.find("first_overflow")),
              Figures::Texts{"200 * 200 does not fit a Fixed, on the server at step 200"});
}

}  // namespace
}  // namespace tactus::detail
