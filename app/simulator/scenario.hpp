// A scenario file: a map, players on links, faults at set times, and what must hold at the end.
#pragma once

#include <tactus/app/figures.hpp>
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
    };

    Kind kind = Kind::link;
    Duration at{};
    std::optional<Duration> length;
    std::optional<int> player;  ///< None: every player.
    LinkChange link;
    double parts_per_million = 0;

    bool touches(int index) const { return !player || *player == index; }
    bool is_active(Duration time) const { return time >= at && (!length || time < at + *length); }
};

struct Expectation {
    std::string key;
    double min = 0;
    double max = 0;
    std::optional<std::string> text;
};

struct Scenario {
    HostedMap hosted;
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
};

Scenario read_scenario(const ConfigTable& file, const MapCatalog& maps);

/// A line of text for each expectation that the report does not meet.
Figures::Texts unmet_expectations(const Scenario& scenario, const Figures& report);

}  // namespace tactus::detail
