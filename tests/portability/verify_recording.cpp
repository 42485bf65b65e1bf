// Verifies recordings of the bundled games, and prints each one's game and last world hash.
#include <cinttypes>
#include <cstdio>

#include <tactus/games/arena/arena.hpp>
#include <tactus/games/duel/duel.hpp>
#include <tactus/games/realm/realm.hpp>
#include <tactus/replay/replayer.hpp>

namespace tactus {

void verify(const char* file) {
    const std::array games{&game_type<arena::Arena>(), &game_type<realm::Realm>(),
                           &game_type<duel::Duel>()};
    const Recording recording = Recording::load(file);
    recording.links();
    Replayer replayer(recording, recording.game_among(games));
    while (replayer.advance()) {
    }
    if (replayer.mismatch()) {
        recording.fail(replayer.mismatch()->text());
    }
    std::printf("%s %016" PRIx64 "\n", recording.title().game.c_str(), replayer.world().hash());
}

}  // namespace tactus

int main(int argc, char** argv) try {
    std::for_each(argv + 1, argv + argc, tactus::verify);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
