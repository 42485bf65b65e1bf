// The game's server. `heist-server --help` lists its commands.
#include <tactus/server.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
    return tactus::run<heist::Game>(argc, argv);
}
