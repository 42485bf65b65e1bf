// The server that the cluster's tests run: the bundled games, one that breaks, one with large
// inventories, and one that is patched while its working folder has a file named `patched`.
#include <filesystem>

#include <tactus/app/run.hpp>
#include <tactus/games/arena/arena.hpp>
#include <tactus/games/realm/realm.hpp>

#include "cluster/metronome.hpp"
#include "cluster/mint.hpp"
#include "support/depot_game.hpp"

int main(int argc, char** argv) {
    using namespace tactus;
    using namespace tactus::detail;
    if (std::filesystem::exists("patched")) {
        return run<metronome::Metronome, arena::Arena, realm::Realm, depot::Depot, mint::Mint<2>>(
            argc, argv);
    }
    return run<metronome::Metronome, arena::Arena, realm::Realm, depot::Depot, mint::Mint<1>>(argc,
                                                                                              argv);
}
