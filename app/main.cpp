// The `tactus` program, with the bundled games. A studio's server is this file with its own.
#include <tactus/games/arena/arena.hpp>
#include <tactus/games/duel/duel.hpp>
#include <tactus/games/outpost/outpost.hpp>
#include <tactus/games/realm/realm.hpp>
#include <tactus/server.hpp>

int main(int argc, char** argv) {
    return tactus::run<tactus::arena::Arena, tactus::realm::Realm, tactus::duel::Duel,
                       tactus::outpost::Outpost>(argc, argv);
}
