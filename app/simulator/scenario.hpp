// A scenario file: a map, players on links, faults at set times, and what must hold at the end.
#pragma once

#include <tactus/app/simulator/expectations.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/core/bounded.hpp>
#include <tactus/net/io/simulated_network.hpp>

namespace tactus::detail {

/// The keys of a [link] table or a `link` event. One that was left out changes nothing.
struct LinkChange {
    /// The first player's and the last's; the others lie evenly between.
    std::optional<std::pair<Duration, Duration>> round_trip;
    std::optional<Duration> jitter;
    std::optional<double> loss;
    std::optional<double> duplicate;
    std::optional<double> reorder;
    std::optional<double> down_kbit;
    std::optional<double> up_kbit;
    std::optional<Duration> queue;
    std::optional<double> loss_burst;

    void apply(Link& link, int player, int players) const;
};

struct Fault {
    enum class Kind : std::uint8_t {
        link,
        blackout,
        freeze,
        rebind,
        restart,
        drift,
        hold_inputs,
        corrupt,
        stall_server,
        move,
        crash,
        input,
    };

    Kind kind = Kind::link;
    Duration at{};
    std::optional<Duration> length;
    std::optional<int> player;  ///< None: every player.
    LinkChange link;
    double parts_per_million = 0;
    std::vector<std::uint8_t> controls{};  ///< The game's Input.

    bool touches(int index) const { return !player || *player == index; }
    bool is_active(Duration time) const { return time >= at && (!length || time < at + *length); }
};

struct Scenario {
    HostedMap hosted;
    std::optional<MapCatalog> destinations;  ///< None: travellers are turned back.
    bool is_endless = true;
    Duration checkpoint_interval{};
    int players = 0;
    int fill_to = 0;
    bool is_map_shipped = false;  ///< Clients have it already, and download nothing.
    Duration length{};
    std::uint64_t seed = 0;
    Uptime uptime;
    int teams = 0;                                  ///< Players are dealt to them in turn.
    List<std::uint8_t, max_luggage_bytes> luggage;  ///< On every ticket.
    LinkChange link;
    std::vector<Fault> faults;  ///< By time.
    std::vector<Expectation> expectations;

    bool has(Fault::Kind kind) const { return std::ranges::count(faults, kind, &Fault::kind) > 0; }
};

Scenario read_scenario(const ConfigTable& file, const MapCatalog& maps);

inline Figures::Texts unmet_expectations(const Scenario& scenario, const Figures& report) {
    return unmet_among(scenario.expectations, report);
}

}  // namespace tactus::detail
