// The game's server. `cars-server --help` lists its commands.
#include <tactus/server.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
    return tactus::run<cars::Game>(argc, argv);
}
