// A match of the trial game on the simulator's rig, with players that a test steers by hand.
#pragma once

#include <gtest/gtest.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/client/game_client.hpp>
#include <tactus/control/maps/map_config.hpp>

#include "support/trial_game.hpp"

namespace trial {

using namespace tactus::detail;

using Verb = Order::Verb;
using Packet = SimulatedNetwork::Packet;

inline const Angle east = Angle::degrees(90);

inline HostedMap trial_map(const std::string& config = "") {
    const std::array games{&game_type<Trial>()};
    return read_map_config(
        ConfigTable::parse("game = 'trial'\nmax_players = 4\n" + config, "trial.toml"), games);
}

/// One player's hands and eyes.
struct Person {
    Rig::Player& process;
    int index = 0;
    Input input{};
    std::vector<AnyEvent> events{};

    Client& client() const { return process.client(); }
    Scene<Trial> scene() const { return Scene<Trial>(client()); }
    Seat seat() const { return client().seat(); }
    bool is_playing() const { return client().state() == ClientState::playing; }

    void order(Verb verb, int number = 0, EntityId target = {}) const {
        EXPECT_TRUE(scene().send(Order{verb, target, number}));
    }

    template <class T>
    std::vector<T> heard() const {
        std::vector<T> found;
        for (const AnyEvent& event : events) {
            if (const std::optional<T> typed = Event<Trial>(event).as<T>()) {
                found.push_back(*typed);
            }
        }
        return found;
    }
};

class TrialMatch {
public:
    explicit TrialMatch(const std::string& config = "", bool endless = true)
        : hosted(trial_map(config)), rig(hosted, 1, {}, endless) {
        rig.on_notice = [this](const Notice& notice) { notices.push_back(notice); };
    }

    Person& steer(Rig::Player& process) {
        Person& person = people.emplace_back(Person{process, rig.players() - 1});
        process.on_event = [&person](const AnyEvent& event) { person.events.push_back(event); };
        process.control = [&person](Client& client) {
            client.set_input(&person.input);
            person.input.shoot = person.input.launch = false;
        };
        return person;
    }

    /// Returns once the player is in, and their clocks have settled.
    Person& join(Duration round_trip = 100ms, ClientConfig options = {}, Team team = 0) {
        Person& person = steer(rig.join({.round_trip = round_trip}, std::move(options), team));
        EXPECT_TRUE(rig.run_until([&] { return person.is_playing(); }, 10s));
        rig.run_for(1s);
        return person;
    }

    Link& link(const Person& person) { return rig.network().link(person.index); }
    WorldReader<Trial> server() { return WorldReader<Trial>(rig.match().world()); }
    EntityId avatar(const Person& person) { return rig.match().world().seat(person.seat()).avatar; }
    const Runner& runner(const Person& person) { return *server().find<Runner>(avatar(person)); }
    const PlayCounters& counters() const { return rig.metrics().play; }
    std::uint64_t dropped(DropReason reason) const { return counters().drops[int(reason)].value(); }

    /// Loses all that the server sends to the player for a while.
    void deafen(const Person& person, Duration length) {
        rig.network().tap = [this, index = person.index,
                             until = rig.now() + length](const Packet& packet) {
            return packet.to_server || packet.client != index || rig.now() >= until;
        };
    }

    HostedMap hosted;
    Rig rig;
    std::deque<Person> people;
    std::vector<Notice> notices;
};

template <class T>
int count(const Entities<T>& entities) {
    int total = 0;
    for ([[maybe_unused]] const auto entity : entities) {
        ++total;
    }
    return total;
}

}  // namespace trial
