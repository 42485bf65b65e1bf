// A C++ client as it was written for release 0.1. It makes an offering, and waits to hear of it.
#include <cstdio>
#include <thread>

#include <tactus/client.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
    using namespace relic;
    GameClient<Relic> client(argc > 1 ? argv[1] : "");
    for (bool has_sent = false; client.state() != ClientState::closed;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        client.set_input({.east = 1});
        client.update();
        const auto scene = client.scene();
        has_sent = has_sent || (scene && scene->avatar<Seeker>() && scene->send(Offering{7}));
        while (const auto event = client.poll_event()) {
            if (event->as<Offering>()) {
                std::printf("%d shards\n",
                            static_cast<int>(scene->avatar<Seeker>()->satchel.shards));
                return 0;
            }
        }
    }
    std::puts(std::string(explain(client.reason())).c_str());
    return 1;
}
