// The game's server. `starter-server --help` lists its commands.
#include <tactus/server.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
    return tactus::run<game::Game>(argc, argv);
}
