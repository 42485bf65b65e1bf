// A Host on loopback with one match on each shard, and a test that runs on each back end.
#pragma once

#include <gtest/gtest.h>

#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/shard/shard_pool.hpp>

#include "shard/players.hpp"

namespace tactus::detail {

class LiveHost : public testing::TestWithParam<Backend> {
protected:
    void SetUp() override {
        const ShardPool probe({.udp = any_loopback_port, .pin = false}, key_);
        if (GetParam() == Backend::uring && probe.started(0).backend != Backend::uring) {
            GTEST_SKIP() << probe.started(0).fallback_reason;
        }
    }

    void start(ShardPoolSettings settings) {
        settings.pin = false;
        settings.transport.backend = GetParam();
        host.emplace(settings, key_);
        for (int shard = 0; shard < settings.shards; ++shard) {
            add_match(shard);
        }
    }

    void add_match(int shard) {
        auto made = std::make_unique<HostedMatch>(MatchPlan{
            .id = match_on(shard), .hosted = room(), .endless = true, .is_recorded = true});
        host->call(shard, [&](Shard& owner) { owner.adopt(made); });
    }

    void with_match(int shard, FunctionRef<void(Match&, Instant)> work) {
        host->call(shard, [&](Shard& owner) { work(*owner.find(match_on(shard)), owner.now()); });
    }

    /// For a new player.
    std::string ticket(int shard) {
        const std::string name = "player-" + std::to_string(++serial_);
        std::optional<SeatGrant> grant;
        with_match(shard, [&](Match& match, Instant now) {
            grant = match.seats().reserve({std::string_view(name)}, serial_, now);
        });
        return issue(grant.value(), shard);
    }

    std::string spectator_ticket(int shard) {
        auto spectators = std::make_unique<Spectators>(room());
        std::optional<SeatGrant> place;
        with_match(shard, [&](Match& match, Instant now) {
            match.admit_spectators(spectators);
            place = match.connections().reserve_spectator(++serial_, now);
        });
        return issue(place.value(), shard);
    }

    /// Adds up the counter that `pick` finds in each shard's metrics.
    std::uint64_t total(const auto& pick) const {
        std::uint64_t sum = 0;
        for (int shard = 0; shard < host->shards(); ++shard) {
            sum += std::invoke(pick, host->metrics(shard)).value();
        }
        return sum;
    }

    std::uint64_t dropped(DropReason reason) const {
        return total([&](const ShardMetrics& metrics) -> const Counter& {
            return metrics.play.drops[static_cast<int>(reason)];
        });
    }

    HostedMap room() const {
        return read_map_config(ConfigTable::parse(std::string(room_map) + more_config, "room"),
                               only_arena());
    }

    std::string more_config;  ///< For the map.
    std::optional<ShardPool> host;
    LivePlayers players;

private:
    std::string issue(const SeatGrant& grant, int shard) const {
        const Route route{host->address(), static_cast<std::uint8_t>(shard)};
        return Ticket::issue(key_, grant, {route}).to_text();
    }

    static MatchId match_on(int shard) { return {static_cast<std::uint64_t>(shard) + 1}; }

    ClusterKey key_{secure_random<Key>()};
    std::uint64_t serial_ = 0;
};

/// Gives each test its back end's name.
inline std::ostream& operator<<(std::ostream& out, Backend backend) {
    return out << name_of(backend);
}

inline const auto both_backends = testing::Values(Backend::socket, Backend::uring);

}  // namespace tactus::detail
