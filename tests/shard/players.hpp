// Real clients, played by bots over loopback, and a small map on which they soon meet.
#pragma once

#include <algorithm>
#include <list>
#include <thread>

#include <tactus/client/game_client.hpp>
#include <tactus/games/arena/arena.hpp>

#include "support/port.hpp"
#include "support/waiting.hpp"

namespace tactus::detail {

/// One bare room where every hit kills. Nobody times out, however slow the machine is.
inline constexpr std::string_view room_map = R"(game = "arena"
max_players = 16
[connection]
timeout_s = 120
[rules]
body_damage = 100
max_ammo = 1000
respawn_s = 0.2
run_speed = 2
[level]
solids = [
    { min = [-5, -1, -5], max = [5, 0, 5] },
    { min = [-5, 0, -5], max = [-4, 9, 5] },
    { min = [-5, 0, -5], max = [5, 9, -4] },
    { min = [4, 0, -5], max = [5, 9, 5] },
    { min = [-5, 0, 4], max = [5, 9, 5] },
]
markers = [{ type = "spawn", at = [-2, 0, -2] }, { type = "spawn", at = [2, 0, 2] }]
)";

inline std::span<const GameType* const> only_arena() {
    static const std::array games{&game_type<arena::Arena>()};
    return games;
}

struct LivePlayer {
    LivePlayer(std::string_view ticket, Cipher cipher, std::uint64_t seed)
        : client(ticket, {.cipher = cipher, .connect_timeout = test_patience}), random{seed} {}

    void play_frame() {
        if (const auto scene = client.scene(); scene && is_playing()) {
            client.set_input(bot.think(*scene, random));
        }
        client.update();
        while (const auto event = client.poll_event()) {
            deaths_seen += event->as<arena::Death>() ? 1 : 0;
            respawns_seen += event->as<arena::Respawn>() ? 1 : 0;
        }
    }

    bool is_playing() const { return client.state() == ClientState::playing; }

    GameClient<arena::Arena> client;
    arena::Arena::Bot bot;
    Random random;
    int deaths_seen = 0;
    int respawns_seen = 0;
};

/// They all play on the caller's thread, and only while it waits for something.
class LivePlayers {
public:
    LivePlayer& join(std::string_view ticket, Cipher cipher = fastest_cipher()) {
        return players_.emplace_back(ticket, cipher, ++joined_);
    }

    /// As a crash would: the socket closes, and the server is not told.
    void destroy(const LivePlayer& player) {
        players_.remove_if([&](const LivePlayer& other) { return &other == &player; });
    }

    bool play_until(const auto& done) {
        return comes_true([&] {
            std::ranges::for_each(players_, &LivePlayer::play_frame);
            return done();
        });
    }

    /// Until every player is playing and has had at least this many more snapshots.
    bool play_snapshots(std::uint64_t count) {
        std::map<const LivePlayer*, std::uint64_t> goals;
        for (const LivePlayer& player : players_) {
            goals[&player] = player.client.stats().snapshots_received + count;
        }
        const auto is_there = [&](const LivePlayer& player) {
            return player.is_playing() &&
                   player.client.stats().snapshots_received >= goals[&player];
        };
        return play_until([&] { return std::ranges::all_of(players_, is_there); });
    }

    /// Why the player's client closed, once it has.
    std::string_view fate_of(const LivePlayer& player) {
        const bool closed =
            play_until([&] { return player.client.state() == ClientState::closed; });
        return closed ? name_of(player.client.reason()) : "(still open)";
    }

    /// Decode errors, desyncs and reconnections, of all players together.
    std::uint64_t mishaps() const {
        std::uint64_t count = 0;
        for (const LivePlayer& player : players_) {
            const ClientStats& stats = player.client.stats();
            count += stats.decode_errors + stats.desyncs + stats.reconnects;
        }
        return count;
    }

private:
    std::list<LivePlayer> players_;
    std::uint64_t joined_ = 0;
};

}  // namespace tactus::detail
