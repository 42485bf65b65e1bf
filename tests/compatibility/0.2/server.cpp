// A server as it was written for release 0.2.
#include <tactus/server.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
    return tactus::run<ferry::Ferry>(argc, argv);
}
