// A server of the chatter game; or, as `chatter_program play TICKET LINES`, a client that loads the
// map, sends that many lines at 50 a second, and prints how it went.
#include <chrono>
#include <iostream>
#include <thread>

#include <nlohmann/json.hpp>

#include <tactus/client.hpp>
#include <tactus/server.hpp>

#include "support/chatter_game.hpp"

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point then) {
    return std::chrono::duration<double>(Clock::now() - then).count();
}

int play(const std::string& ticket, std::size_t lines) {
    tactus::GameClient<chatter::Chatter> client(ticket);
    const auto run_until = [&](Clock::duration limit, auto is_done) {
        for (const auto end = Clock::now() + limit; !is_done() && Clock::now() < end;) {
            std::this_thread::sleep_for(4ms);
            client.update();
        }
    };
    run_until(10s, [&] { return client.state() != tactus::ClientState::connecting; });
    const auto began = Clock::now();
    run_until(90s, [&] { return client.scene().has_value(); });
    const double loading_s = seconds_since(began);
    if (!client.scene()) {
        std::cerr << "it did not get to play\n";
        return 1;
    }

    std::vector<double> sent_s;
    nlohmann::json echoes = nlohmann::json::array();
    const auto first_line = Clock::now();
    run_until(20ms * lines + 5s, [&] {
        if (sent_s.size() < lines && Clock::now() >= first_line + 20ms * sent_s.size() &&
            client.scene() &&
            client.scene()->send(chatter::Line{.number = static_cast<int>(sent_s.size())})) {
            sent_s.push_back(seconds_since(first_line));
        }
        while (const auto event = client.poll_event()) {
            const chatter::Line line = *event->as<chatter::Line>();
            echoes.push_back({{"number", line.number},
                              {"sent_s", sent_s.at(line.number)},
                              {"ran_at_step", line.ran_at.number}});
        }
        return echoes.size() == lines;
    });
    std::cout << nlohmann::json{{"loading_s", loading_s}, {"echoes", echoes}} << '\n';
    client.leave();
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc == 4 && std::string_view(argv[1]) == "play") {
        return play(argv[2], std::stoul(argv[3]));
    }
    return tactus::run<chatter::Chatter>(argc, argv);
}
