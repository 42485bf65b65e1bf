#include <tactus/server.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
    return tactus::run<depot::Depot>(argc, argv);
}
