// arena: a 3D free-for-all shooter with hitscan weapons. It is the benchmark game.
#pragma once

#include "state.hpp"

namespace tactus::arena {

/// Which square metres of the ground have something on them. The plan wraps round, so it may say
/// yes wrongly, but never no.
class Footprints {
public:
    void mark(Vec3 centre, Fixed half_size) {
        for (int z = metre_of(centre.z - half_size); z <= metre_of(centre.z + half_size); ++z) {
            for (int x = metre_of(centre.x - half_size); x <= metre_of(centre.x + half_size); ++x) {
                rows_[z & 63] |= bit_at(x & 63);
            }
        }
    }

    bool covers(Vec3 place) const {
        return (rows_[metre_of(place.z) & 63] & bit_at(metre_of(place.x) & 63)) != 0;
    }

private:
    static int metre_of(Fixed along) {
        return static_cast<int>(along.raw() >> Fixed::fraction_bits);
    }

    std::array<std::uint64_t, 64> rows_{};
};

struct Arena {
    static constexpr std::string_view name = "arena";
    static constexpr int version = 1;

    using Input = arena::Input;
    using Rules = arena::Rules;
    using Entities = Types<Player, Score, Pickup, Round>;
    using Events = Types<Hit, Death, Respawn, PickedUp, Tracer, Gunshot, Said>;
    using Commands = Types<Say>;
    using Instructions = Types<SetTimeLeft>;
    using Outcome = arena::Outcome;

    struct Assets {
        Footprints near_pickups;  ///< Where a player could be within reach of one.
    };

    static std::optional<Problem> load(const Level& level, const Rules& rules, Assets& assets);
    static void start(const Referee<Arena>& referee);
    static void join(const Referee<Arena>& referee, Seat seat, const PlayerInfo& info);
    static void leave(const Referee<Arena>& referee, Seat seat);
    static void simulate(const Play<Arena>& play);
    static void decide(const Referee<Arena>& referee);
    static void coast(const Referee<Arena>& referee);
    static void command(const Referee<Arena>& referee, Seat seat, const Say& say);
    static void instruct(const Referee<Arena>& referee, const SetTimeLeft& instruction);
    static Outcome outcome(const WorldReader<Arena>& world);

    /// Never stands still. It runs, turns and jumps, and about once a second it shoots at the
    /// nearest player that its own screen shows.
    class Bot {
    public:
        Input think(const Scene<Arena>& scene, Random& random);

    private:
        void choose_course(const Scene<Arena>& scene, const Player& self, Random& random);
        void choose_target(const Scene<Arena>& scene, const Entity<const Player>& self,
                           Random& random);
        bool aim(const Scene<Arena>& scene, const Player& self, Fixed seconds);

        Input input_;
        Angle course_;  ///< Where it runs, whichever way it looks.
        Angle swerve_;  ///< Added to the course each step.
        Angle gaze_;    ///< The pitch while it has no target.
        EntityId target_;
        Vec3 aim_offset_;
        Step thought_at_;
        Step next_course_;
        Step next_jump_;
        Step next_target_;
        Step fire_at_;
    };
};

}  // namespace tactus::arena
