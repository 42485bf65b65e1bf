#include <tactus/app/simulator/scenario.hpp>
#include <tactus/control/maps/rules_config.hpp>
#include <tactus/control/support/toml/durations.hpp>

namespace tactus::detail {
namespace {

constexpr std::array<std::string_view, 12> fault_names{
    "link",        "blackout", "freeze",       "rebind", "restart", "drift",
    "hold_inputs", "corrupt",  "stall_server", "move",   "crash",   "input"};

constexpr Duration longest_run = 24h;

/// About how long a checkpoint takes to reach another host and be restored there.
constexpr Duration usual_move = 30ms;

LinkChange read_link(const ConfigTable& table) {
    const auto optional_number = [&](std::string_view key, double max) {
        return table.has(key) ? std::optional(table.number(key, 0, 0, max)) : std::nullopt;
    };
    LinkChange change;
    if (const std::vector<double> ms = table.numbers("rtt_ms", 1, 2, 0, 10'000); !ms.empty()) {
        change.round_trip = {from_milliseconds(ms.front()), from_milliseconds(ms.back())};
    }
    if (const std::optional<double> ms = optional_number("jitter_ms", 5'000)) {
        change.jitter = from_milliseconds(*ms);
    }
    change.loss = optional_number("loss", 1);
    change.duplicate = optional_number("duplicate", 1);
    change.reorder = optional_number("reorder", 1);
    change.down_kbit = optional_number("down_kbit", 1e8);
    change.up_kbit = optional_number("up_kbit", 1e8);
    if (const std::optional<double> ms = optional_number("queue_ms", 60'000)) {
        change.queue = from_milliseconds(*ms);
    }
    if (table.has("loss_burst")) {
        change.loss_burst = table.number("loss_burst", 1, 1, 1000);
    }
    return change;
}

Fault read_fault(const ConfigTable& table, const Scenario& scenario) {
    using enum Fault::Kind;
    table.require("at_s", "10");
    table.require("do", "\"blackout\"");
    Fault fault{.kind = static_cast<Fault::Kind>(table.choice("do", fault_names, 0)),
                .at = read_seconds(table, "at_s", 0s, 0s, scenario.length)};

    if (table.has("player") && fault.kind == crash) {
        table.fail("player", "a crash takes down every match and player; remove player");
    }
    if (table.has("player")) {
        const auto player = static_cast<int>(table.integer("player", 0, 0, scenario.players - 1));
        fault.player = fault.kind == stall_server ? std::nullopt : std::optional(player);
    }
    const bool instant = fault.kind == rebind || fault.kind == restart || fault.kind == corrupt;
    if (instant && table.has("for_s")) {
        table.fail("for_s", "this event happens at one instant; remove for_s");
    }
    if (!instant && fault.kind != link && fault.kind != drift && fault.kind != move &&
        fault.kind != input) {
        table.require("for_s", "2");
    }
    if (table.has("for_s")) {
        fault.length = read_seconds(table, "for_s", 0s, 1ms, longest_run);
    } else if (fault.kind == move) {
        fault.length = usual_move;
    }
    if (fault.kind == input) {
        const Layout& layout = scenario.hosted.map->game().input.layout();
        fault.controls = layout.defaults;
        read_rules(table.table("input"), layout, fault.controls.data());
    }
    if (fault.kind == link) {
        fault.link = read_link(table);
    }
    if (fault.kind == drift) {
        table.require("ppm", "500");
        fault.parts_per_million = table.number("ppm", 0, -500'000, 1'000'000);
    }
    return fault;
}

List<std::uint8_t, max_luggage_bytes> read_luggage(const ConfigTable& table,
                                                   const MessageType& type) {
    std::vector<std::uint8_t> fields = type.layout().defaults;
    read_rules(table, type.layout(), fields.data());
    List<std::uint8_t, max_luggage_bytes> encoded;
    ByteWriter out(encoded.items);
    type.encode(fields.data(), out);
    encoded.count = static_cast<std::uint16_t>(out.size());
    return encoded;
}

}  // namespace

void LinkChange::apply(Link& link, int player, int players) const {
    if (round_trip) {
        const auto [first, last] = *round_trip;
        link.round_trip = first + (last - first) * player / std::max(players - 1, 1);
    }
    link.jitter = jitter.value_or(link.jitter);
    link.loss = loss.value_or(link.loss);
    link.duplicate = duplicate.value_or(link.duplicate);
    link.reorder = reorder.value_or(link.reorder);
    link.down_kbit = down_kbit.value_or(link.down_kbit);
    link.up_kbit = up_kbit.value_or(link.up_kbit);
    link.queue = queue.value_or(link.queue);
    link.loss_burst = loss_burst.value_or(link.loss_burst);
}

Scenario read_scenario(const ConfigTable& file, const MapCatalog& maps) {
    const std::string map = file.text("map", maps.names().front());
    if (!std::ranges::binary_search(maps.names(), map)) {
        file.fail("map", no_such_map(map, maps.names()));
    }
    Scenario scenario{.hosted = maps.load(map)};
    const int seats = scenario.hosted.map->seats();
    scenario.players = static_cast<int>(file.integer("players", seats, 1, seats));
    scenario.length = read_seconds(file, "seconds", 60s, 100ms, longest_run);
    scenario.seed = file.integer("seed", 1, 0, INT64_MAX);
    scenario.uptime.seconds = from_seconds(file.number("uptime_days", 0, 0, 3650) * 86'400) / 1s;
    scenario.teams = static_cast<int>(file.integer("teams", 0, 0, max_teams - 1));
    scenario.fill_to = static_cast<int>(
        file.integer("fill_to", scenario.hosted.settings.fill_to, 0, scenario.hosted.map->seats()));
    scenario.is_map_shipped = file.boolean("map_shipped", false);
    if (file.boolean("follow_travellers", false)) {
        scenario.destinations = maps;
    }
    scenario.checkpoint_interval = read_ms(file, "checkpoint_ms", 1s, 100ms, 10s);
    if (file.has("data")) {
        scenario.luggage = read_luggage(file.table("data"), scenario.hosted.map->game().luggage);
    }
    scenario.link = read_link(file.table("link"));
    for (const ConfigTable& event : file.tables("event")) {
        scenario.faults.push_back(read_fault(event, scenario));
    }
    std::ranges::stable_sort(scenario.faults, {}, &Fault::at);
    const ConfigTable expect = file.table("expect");
    scenario.expectations = read_expectations(expect, scenario.hosted.map->game(), maps.names());
    const std::vector<std::string> expected = expect.keys();
    const auto expects = [&](std::string_view key) {
        return std::ranges::count(expected, key) > 0;
    };
    scenario.is_endless = file.boolean("endless", !expects("outcome") && !expects("finished"));
    if (scenario.is_endless && expects("finished")) {
        file.fail("endless", "an endless match never finishes; remove this, or expect.finished");
    }
    file.reject_unknown_keys();
    return scenario;
}

}  // namespace tactus::detail
