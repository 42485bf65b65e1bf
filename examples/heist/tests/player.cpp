// A client that lets the game's bot play on a ticket, until its team has banked loot.
#include <chrono>
#include <iostream>
#include <thread>

#include <tactus/client.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: heist-player TICKET\n";
        return 2;
    }
    tactus::GameClient<heist::Game> client(argv[1]);
    tactus::Random random;
    while (client.state() != tactus::ClientState::closed) {
        client.update();
        while (const auto event = client.poll_event()) {
            if (event->as<heist::Banked>()) {
                return 0;
            }
        }
        if (const auto scene = client.scene()) {
            client.set_input(heist::Game::Bot::think(*scene, random));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    std::cerr << explain(client.reason()) << '\n';
    return 1;
}
