// The server that the cluster's tests run: the bundled games, and one that breaks.
#include <tactus/app/run.hpp>
#include <tactus/games/arena/arena.hpp>
#include <tactus/games/realm/realm.hpp>

#include "cluster/metronome.hpp"

int main(int argc, char** argv) {
    using namespace tactus;
    using namespace tactus::detail;
    return run<metronome::Metronome, arena::Arena, realm::Realm>(argc, argv);
}
