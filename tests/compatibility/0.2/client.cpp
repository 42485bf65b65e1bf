// A C++ client as it was written for release 0.2. It pays a fare, and waits to hear of it.
#include <cstdio>
#include <thread>

#include <tactus/client.hpp>

#include "game.hpp"

int main(int argc, char** argv) {
    using namespace ferry;
    GameClient<Ferry> client(
        argc > 1 ? argv[1] : "",
        {.falls_back_to_websocket = false, .shipped_maps_folder = argc > 2 ? argv[2] : ""});
    client.set_profiling(true);
    client.begin_background();
    client.end_background();
    for (bool has_sent = false; client.state() != ClientState::closed;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        client.update();
        const auto scene = client.scene();
        has_sent = has_sent || (scene && scene->avatar<Sailor>() && scene->send(Fare{7}));
        while (const auto event = client.poll_event()) {
            if (event->as<Fare>()) {
                const NetcodeProfile profile = client.profile();
                const bool has_downloaded =
                    std::ranges::count(profile.traffic, "map", &NetcodeProfile::Traffic::name) > 0;
                std::printf("%zu crates, pace %.0f, %s\n", scene->avatar<Sailor>()->hold.size(),
                            scene->rules().pace.to_double(),
                            has_downloaded ? "downloaded" : "shipped");
                return 0;
            }
        }
    }
    std::printf("%s %s\n", std::string(explain(client.reason())).c_str(),
                std::string(client.problem()).c_str());
    return 1;
}
