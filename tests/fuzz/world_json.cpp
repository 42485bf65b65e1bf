// A world as JSON, which an operator may have edited. What is accepted must export again.
#include <tactus/control/storage/checkpoints/checkpoint_json.hpp>
#include <tactus/control/support/input_error.hpp>

#include "fuzz/fuzz.hpp"
#include "support/saga_game.hpp"

namespace tactus::detail::fuzz {

std::vector<ByteVector> seeds() {
    saga::Inhabited world;
    world.send({{1}});
    return text_seeds(
        {checkpoint_to_json({.match = {1},
                             .epoch = 1,
                             .step = world.match.world().step(),
                             .is_persistent = true,
                             .state = std::string(text_of(saga::saved(world.match)))})});
}

void run(Bytes input) {
    SavedMatch imported;
    try {
        imported = checkpoint_from_json(text_of(input)).saved;
    } catch (const InputError&) {
        return;
    }
    require(!checkpoint_to_json(imported).empty(), "what was imported can be exported");
}

}  // namespace tactus::detail::fuzz
