// Compiled maps, which a client takes from a server. One that loads is also played.
#include <tactus/sim/world/simulation.hpp>

#include "fuzz/table.hpp"

namespace tactus::detail::fuzz {
namespace {

/// A larger world takes long to make, and has no more code to reach.
constexpr std::size_t max_played_bytes = 1 << 16;

void play_briefly(const Map& map) {
    Simulation simulation(map, {});
    StepInput step_input(map);
    StepOutput output;
    step_input.begin({1});
    step_input.add({SeatChange::Kind::join, {0}});
    simulation.advance(step_input, output);
    step_input.begin({2});
    simulation.advance(step_input, output);

    const Box& bounds = map.level().bounds();
    map.level().line_of_sight(bounds.min, bounds.max);
    map.level().move(Box::standing_at(bounds.max, 1, 2), {-5, -5, -5});
}

}  // namespace

std::vector<ByteVector> seeds() {
    return text_seeds({text_of(map_of(false)->compiled()), text_of(map_of(true)->compiled())});
}

void run(Bytes input) {
    for (const bool plays_arena : {false, true}) {
        auto map = Map::load(map_of(plays_arena)->game(), input);
        require(map || !map.problem().empty(), "a refusal says why");
        if (map && (*map)->entity_bytes() <= max_played_bytes) {
            play_briefly(**map);
        }
    }
}

}  // namespace tactus::detail::fuzz
