// Real clients that play on a thread of their own, whatever the test is waiting for.
#pragma once

#include <list>
#include <mutex>

#include <tactus/client/game_client.hpp>

#include "support/waiting.hpp"

namespace tactus::detail {

/// A Player has a `client` and a `play()` for each frame.
template <class Player>
class Onlookers {
public:
    Player& join(const std::string& ticket) {
        const std::scoped_lock lock(mutex_);
        return players_.emplace_back(ticket, options_);
    }

    /// Runs `look` between two frames. No player may be touched at any other time.
    auto between_frames(const auto& look) {
        const std::scoped_lock lock(mutex_);
        return look();
    }

    bool wait_until(const auto& done) {
        return comes_true([&] { return between_frames(done); });
    }

    int count(const auto& is_so) {
        return between_frames(
            [&] { return static_cast<int>(std::ranges::count_if(players_, is_so)); });
    }

    /// Until every player whose client is not closed has had this many more snapshots.
    bool play_on(std::uint64_t snapshots = 10) {
        std::map<const Player*, std::uint64_t> goals;
        count([&](const Player& player) {
            goals[&player] = player.client.stats().snapshots_received + snapshots;
            return false;
        });
        const auto is_behind = [&](const Player& player) {
            return player.client.state() != ClientState::closed &&
                   player.client.stats().snapshots_received < goals[&player];
        };
        return comes_true([&] { return count(is_behind) == 0; });
    }

    int playing() {
        return count([](const Player& one) { return one.client.state() == ClientState::playing; });
    }

    /// Why the player's client closed, once it has.
    std::string_view fate_of(const Player& player) {
        return wait_until([&] { return player.client.state() == ClientState::closed; })
                   ? name_of(player.client.reason())
                   : "(still open)";
    }

private:
    ClientOptions options_{.connect_timeout = test_patience, .maps = std::make_shared<MapCache>()};
    std::mutex mutex_;
    std::list<Player> players_;
    std::jthread thread_{[this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            between_frames([&] { std::ranges::for_each(players_, &Player::play); });
            std::this_thread::sleep_for(15ms);
        }
    }};
};

}  // namespace tactus::detail
