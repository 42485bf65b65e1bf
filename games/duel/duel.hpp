// duel: a fighting game for 2 to 4 players. Nothing in it knows of lockstep or rollback: the same
// rules run under every sync model, and its maps choose.
#pragma once

#include "state.hpp"

namespace tactus::duel {

struct Duel {
    static constexpr std::string_view name = "duel";
    static constexpr int version = 1;

    using Input = duel::Input;
    using Rules = duel::Rules;
    using Entities = Types<Fighter, Fireball, Bout>;
    using Events = Types<Struck, RoundOver, Swing, Said>;
    using Commands = Types<Say>;
    using Outcome = duel::Outcome;

    static void start(const Referee<Duel>& referee);
    static void join(const Referee<Duel>& referee, Seat seat, const PlayerInfo& info);
    static void command(const Referee<Duel>& referee, Seat seat, const Say& say);
    static void simulate(const Play<Duel>& play);
    static void decide(const Referee<Duel>& referee);
    static Outcome outcome(const WorldReader<Duel>& world);

    /// Closes in on the nearest fighter and trades blows, guards or jumps at some of what it sees
    /// coming, and throws fireballs from afar.
    class Bot {
    public:
        Input think(const Scene<Duel>& scene, Random& random);

    private:
        Input input_;
        Step next_decision_;
    };
};

}  // namespace tactus::duel
