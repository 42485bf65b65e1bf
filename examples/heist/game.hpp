// The game as Tactus sees it: two teams rob safes, and bank the loot at their vans.
#pragma once

#include "state.hpp"

namespace heist {

struct Game {
    static constexpr std::string_view name = "heist";
    static constexpr int version = 1;
    using Input = heist::Input;
    using Rules = heist::Rules;
    using Entities = Types<Thief, Safe, Van>;
    using Events = Types<Banked>;
    using Outbox = Types<Banked>;
    using Luggage = Kit;
    using Outcome = Haul;

    static std::optional<Problem> load(const Level& level, const Rules& rules);
    static void start(const Referee<Game>& referee);
    static void join(const Referee<Game>& referee, Seat seat, const PlayerInfo& info);
    static void simulate(const Play<Game>& play);
    static void decide(const Referee<Game>& referee);
    static Haul outcome(const WorldReader<Game>& world);

    struct Bot {
        static Input think(const Scene<Game>& scene, Random& random);
    };
};

}  // namespace heist
