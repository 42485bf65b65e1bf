// scripts/bench maps: what adaptive ticks save, what an empty match costs, and how realm scales.
//
// The real shard and real clients run in virtual time, so a thousand clients keep up, and the
// shard's wakes are timed on the real clock. That covers decryption, the game, snapshots and
// encryption, with caches that the clients have emptied. It leaves out the kernel's sends.
#include <fmt/format.h>

#include <tactus/app/figures.hpp>
#include <tactus/app/simulator/rig.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/games/arena/arena.hpp>
#include <tactus/games/duel/duel.hpp>
#include <tactus/games/outpost/outpost.hpp>
#include <tactus/games/realm/realm.hpp>

#include "measurement.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int rounds = 5;

/// One match of bots, measured a stretch at a time so that two can be interleaved.
class MeasuredMatch {
public:
    MeasuredMatch(const HostedMap& hosted, int players) : rig_(hosted, 1) {
        for (int index = 0; index < players; ++index) {
            rig_.join({.round_trip = 20ms + 180ms * index / players, .jitter = 5ms},
                      ClientOptions{.maps = maps_});
        }
        rig_.run_for(4s);
        if (rig_.match().seats().connected() != players) {
            throw std::runtime_error("the bots did not all join");
        }
    }

    /// The share of a core. Wakes with no packet and no tick are the shard's, not the match's.
    double core_share(Duration length) {
        Duration cost{};
        for (const Instant end = rig_.now() + length; rig_.now() < end;) {
            const std::uint64_t ticks = rig_.metrics().tick_time.count();
            const std::uint64_t packets = rig_.metrics().packets_received.value();
            rig_.advance();
            const bool ticked = rig_.metrics().tick_time.count() > ticks;
            if (ticked) {
                tick_ms.push_back(to_milliseconds(rig_.last_wake_cost()));
            }
            cost += ticked || rig_.metrics().packets_received.value() > packets
                        ? rig_.last_wake_cost()
                        : Duration{};
        }
        return to_seconds(cost) / to_seconds(length);
    }

    std::vector<double> tick_ms;

private:
    std::shared_ptr<MapCache> maps_ = std::make_shared<MapCache>();
    Rig rig_;
};

double quantile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

/// The median, over interleaved rounds, of the first group's cost against the second's.
double cost_ratio(std::deque<MeasuredMatch>& first, std::deque<MeasuredMatch>& second,
                  Duration round) {
    const auto total = [&](std::deque<MeasuredMatch>& group) {
        double sum = 0;
        for (MeasuredMatch& match : group) {
            sum += match.core_share(round);
        }
        return sum;
    };
    std::vector<double> ratios(rounds);
    for (double& ratio : ratios) {
        ratio = total(first);
        ratio /= total(second);
    }
    return quantile(ratios, 0.5);
}

HostedMap at_fixed_rate(HostedMap hosted, Duration interval) {
    hosted.settings.tick = {interval, interval, interval};
    return hosted;
}

/// realm's own tuning on a road with a hero and ten mobs for each 8 m, and a crate for each 16.
HostedMap realm_for(int players, const HostedMap& bundled) {
    const GameType& game = bundled.map->game();
    MapSource source(game);
    source.seats = players;
    source.hot_radius = bundled.map->hot_radius();
    source.capacities[detail::kind_index<realm::Realm, realm::Mob>] = 10 * players;
    source.capacities[detail::kind_index<realm::Realm, realm::Loot>] = 4 * players;
    const int length = 8 * players;
    source.level.solids = {{{-1, -1, -1}, {length + 1, 0, 1}},
                           {{-2, 0, -1}, {-1, 9, 1}},
                           {{length + 1, 0, -1}, {length + 2, 9, 1}}};
    for (int x = 0; x < length; x += 16) {
        source.level.solids.push_back({{x + 15, 0, -1}, {x + 16, 1, 1}});
        source.level.markers.push_back({"spawn", {x + 7, 0, 0}});
        for (int mob = 0; mob < 20; ++mob) {
            source.level.markers.push_back({"mob", {Fixed{x + 1} + Fixed{0.65} * mob, 0, 0}});
        }
    }
    return at_fixed_rate({*Map::compile(game, source), bundled.settings}, 50ms);
}

int run_maps(bool json) {
    const std::array games{&game_type<arena::Arena>(), &game_type<realm::Realm>(),
                           &game_type<duel::Duel>(), &game_type<outpost::Outpost>()};
    const auto maps = MapCatalog(TACTUS_MAPS_DIR, games).load_all();
    Figures figures;
    std::deque<MeasuredMatch> first;
    std::deque<MeasuredMatch> second;

    fmt::print(stderr, "Mixed maps\n");
    for (const auto& [name, players] : {std::pair{"arena-adaptive", 64},
                                        {"arena-adaptive", 4},
                                        {"arena-adaptive", 0},
                                        {"hub", 64},
                                        {"realm", 64},
                                        {"realm", 0}}) {
        first.emplace_back(maps.at(name), players);
        second.emplace_back(at_fixed_rate(maps.at(name), 25ms), players);
    }
    figures.heading("Adaptive ticks against a fixed 25 ms");
    figures.add("cpu_saved_share", 1 - cost_ratio(first, second, 3s));

    first.clear();
    second.clear();
    first.emplace_back(maps.at("arena-adaptive"), 0);
    second.emplace_back(maps.at("arena"), 64);
    const double empty_share = cost_ratio(first, second, 2s);
    figures.add("empty_match_share", empty_share);

    fmt::print(stderr, "realm with 1,000 players and 10,000 mobs, and a tenth of it\n");
    first.clear();
    second.clear();
    first.emplace_back(realm_for(1000, maps.at("realm")), 1000);
    second.emplace_back(realm_for(100, maps.at("realm")), 100);
    const double growth = cost_ratio(first, second, 1s);
    const double slow_tick = quantile(first.front().tick_ms, 0.99);
    figures.heading("realm");
    figures.add("realm_tick_ms_median", quantile(first.front().tick_ms, 0.5));
    figures.add("realm_tick_ms_p99", slow_tick);
    figures.add("realm_tenth_tick_ms_median", quantile(second.front().tick_ms, 0.5));
    figures.add("realm_cost_growth", growth);
    figures.print(json);
    return empty_share < 0.01 && slow_tick < 16 && growth <= 12 ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run_maps);
}
