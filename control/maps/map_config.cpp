#include <fmt/format.h>

#include <tactus/control/maps/level_config.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/control/maps/navmesh/navmesh_config.hpp>
#include <tactus/control/maps/rules_config.hpp>
#include <tactus/control/maps/tiled/tiled_config.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/durations.hpp>
#include <tactus/net/protocol/pieces.hpp>
#include <tactus/net/protocol/stream.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail {
namespace {

constexpr Duration shortest_tick = 5ms;
constexpr Duration longest_tick = 1s;

/// Headers, a third for events, and room for records.
constexpr std::int64_t least_snapshot_bytes = 256;

/// What a snapshot needs beside a record, so that every entity fits one.
constexpr std::size_t snapshot_overhead_bytes = 160;

/// A feed with many packets in flight carries about this much to a distant spectator.
constexpr int most_spectator_bytes_per_second = 256 << 10;

const GameType& read_game(const ConfigTable& file, Games games) {
    std::vector<std::string_view> names;
    for (const GameType* game : games) {
        names.push_back(game->name);
    }
    file.require("game", string_literal(names.front()));
    return *games[file.choice("game", names, 0)];
}

TickSettings read_tick(const ConfigTable& table) {
    TickSettings tick;
    // A bound that is given alone carries the interval along, and bounds left out fix the rate.
    const auto given = [&](std::string_view key, Duration absent) {
        return table.has(key) ? read_ms(table, key, absent, shortest_tick, longest_tick) : absent;
    };
    const Duration usual = std::min(std::max(tick.interval, given("min_ms", shortest_tick)),
                                    given("max_ms", longest_tick));
    tick.interval = read_ms(table, "interval_ms", usual, shortest_tick, longest_tick);
    tick.min = read_ms(table, "min_ms", tick.interval, shortest_tick, longest_tick);
    tick.max = read_ms(table, "max_ms", tick.interval, shortest_tick, longest_tick);
    if (tick.min > tick.interval || tick.interval > tick.max) {
        table.fail(
            tick.min > tick.interval ? "min_ms" : "max_ms",
            fmt::format("min_ms is {}, interval_ms is {} and max_ms is {}; put them in that order",
                        tick.min / 1ms, tick.interval / 1ms, tick.max / 1ms));
    }
    tick.max_catch_up = read_ms(table, "max_catch_up_ms", tick.max_catch_up, 20ms, 1s);
    tick.slow_down_after = read_seconds(table, "slow_down_after_s", tick.slow_down_after, 0s, 600s);
    tick.priority =
        static_cast<int>(table.integer("priority", tick.priority, 0, max_tick_priority));
    tick.tightens = table.boolean("tighten", tick.tightens);
    return tick;
}

RewindSettings read_rewind(const ConfigTable& table) {
    RewindSettings rewind;
    rewind.max_round_trip = read_ms(table, "max_round_trip_ms", rewind.max_round_trip, 0ms, 1s);
    rewind.max_input_margin =
        read_ms(table, "max_input_margin_ms", rewind.max_input_margin, 10ms, 250ms);
    rewind.max_extra_delay =
        read_ms(table, "max_extra_delay_ms", rewind.max_extra_delay, 0ms, 250ms);
    rewind.jitter_allowance =
        read_ms(table, "jitter_allowance_ms", rewind.jitter_allowance, 0ms, 250ms);
    rewind.max_late_press = read_ms(table, "max_late_press_ms", rewind.max_late_press, 0ms, 200ms);
    rewind.beyond = static_cast<BeyondRewind>(table.choice("beyond", {"clamp", "reject"}, 0));
    return rewind;
}

ConnectionSettings read_connection(const ConfigTable& table, const GameType& game) {
    ConnectionSettings limits;
    limits.timeout = read_seconds(table, "timeout_s", limits.timeout, 1s, 120s);
    limits.seat_hold = read_seconds(table, "seat_hold_s", limits.seat_hold, 0s, 24h);
    limits.ticket_lifetime =
        read_seconds(table, "ticket_lifetime_s", limits.ticket_lifetime, 1s, 24h);
    std::int64_t least_snapshot = least_snapshot_bytes;
    for (const Kind& kind : game.kinds) {
        least_snapshot =
            std::max<std::int64_t>(least_snapshot, kind.longest_record() + snapshot_overhead_bytes);
        // One of the pieces is for the rest of the snapshot.
        least_snapshot = std::max<std::int64_t>(
            least_snapshot,
            kind.longest_large_record() / (max_snapshot_pieces - 1) + 2 * piece_overhead_bytes);
    }
    limits.snapshot_bytes =
        table.integer("snapshot_bytes", max_datagram_bytes, least_snapshot, max_datagram_bytes);
    std::int64_t least_buffer = 512;
    for (const MessageType& event : game.events) {
        least_buffer = std::max<std::int64_t>(least_buffer, event.max_bytes() + 8);
    }
    limits.event_buffer_bytes = table.integer("event_buffer_bytes", limits.event_buffer_bytes,
                                              least_buffer, max_stream_buffer_bytes);
    limits.transfer_bytes_per_second = static_cast<int>(table.integer(
        "transfer_bytes_per_second", limits.transfer_bytes_per_second, 4096, 16 << 20));
    limits.has_lean_inputs = table.boolean("lean_inputs", limits.has_lean_inputs);
    return limits;
}

Fixed read_metres(const ConfigTable& table, std::string_view key, Fixed fallback, double min = 0) {
    return Fixed::from_double(table.number(key, fallback.to_double(), min, max_level_extent));
}

void read_interest(const ConfigTable& table, MatchSettings& settings) {
    InterestSettings& interest = settings.interest;
    interest.radius = read_metres(table, "radius_m", interest.radius);
    interest.hysteresis = read_metres(table, "hysteresis_m", interest.hysteresis);
    interest.teammates = table.boolean("teammates", interest.teammates);
    settings.after_elimination =
        static_cast<AfterElimination>(table.choice("eliminated", {"spectate", "leave"}, 0));
    settings.sound_precision =
        read_metres(table, "sound_precision_m", settings.sound_precision, 0.01);
}

std::optional<FogSettings> read_fog(const ConfigTable& table) {
    const bool enabled = table.boolean("enabled", false);
    FogSettings fog;
    fog.cell = read_metres(table, "cell_m", fog.cell, 0.5);
    fog.look_ahead = read_metres(table, "look_ahead_m", fog.look_ahead);
    fog.body = read_metres(table, "body_m", fog.body);
    fog.height = read_metres(table, "height_m", fog.height);
    fog.rise = read_metres(table, "rise_m", fog.rise);
    return enabled ? std::optional(fog) : std::nullopt;
}

SyncSettings read_sync(const ConfigTable& table, int steps_per_second) {
    SyncSettings sync{static_cast<SyncModel>(table.choice("model", sync_model_names, 0))};
    const int usual_delay = sync.model == SyncModel::lockstep ? steps_per_second / 10 : 0;
    sync.input_delay_steps =
        static_cast<int>(table.integer("input_delay_steps", usual_delay, 0, max_sync_steps));
    sync.rollback_steps = static_cast<int>(
        table.integer("rollback_steps", 2 * steps_per_second / 5, 1, max_sync_steps));
    if (!is_input_only(sync.model) && sync.input_delay_steps > 0) {
        table.fail(
            "input_delay_steps",
            "only lockstep and rollback delay inputs; choose one as the model, or make this 0");
    }
    return sync;
}

/// A client that runs the whole game has all of it, so a map that tries to hide part is a mistake.
void check_nothing_is_hidden(const ConfigTable& file, const MatchSettings& settings, bool has_fog) {
    if (is_input_only(settings.sync.model) && (has_fog || settings.interest.radius > 0)) {
        file.table("sync").fail("model",
                                fmt::format("under this model every client has the whole world, so "
                                            "{} would hide nothing; turn that off, or use delta",
                                            has_fog ? "[fog]" : "interest.radius_m"));
    }
}

SpectatorSettings read_spectators(const ConfigTable& table, int seats) {
    SpectatorSettings spectators;
    spectators.most = static_cast<int>(table.integer("max", spectators.most, 0, max_spectators));
    spectators.delay = read_seconds(table, "delay_s", spectators.delay, 0s, 600s);
    const int usual =
        std::min(spectators.bytes_per_second + 256 * seats, most_spectator_bytes_per_second);
    spectators.bytes_per_second = static_cast<int>(
        table.integer("bytes_per_second", usual, 8 << 10, most_spectator_bytes_per_second));
    return spectators;
}

MatchSettings read_settings(const ConfigTable& file, const GameType& game,
                            const MapSource& source) {
    MatchSettings settings;
    settings.sync = read_sync(file.table("sync"), source.rate.per_second);
    settings.spectators = read_spectators(file.table("spectators"), source.seats);
    settings.is_recorded = file.table("recording").boolean("enabled", settings.is_recorded);
    settings.empty_timeout = read_seconds(file, "empty_timeout_s", settings.empty_timeout, 0s, 24h);
    settings.fill_to = static_cast<int>(file.table("bots").integer("fill_to", 0, 0, source.seats));
    settings.records_shots = file.table("history").boolean("shots", false);
    settings.tick = read_tick(file.table("tick"));
    settings.rewind = read_rewind(file.table("rewind"));
    settings.connection = read_connection(file.table("connection"), game);
    read_interest(file.table("interest"), settings);
    if (settings.connection.timeout < 4 * settings.tick.max) {
        file.table("connection")
            .fail("timeout_s",
                  "players would time out between ticks; allow four of the longest ticks");
    }
    return settings;
}

/// Starts a match, to catch a level that has more of something than the world has room for.
void check_capacity(const ConfigTable& file, const Map& map) {
    struct Check final : StepOutput {
        explicit Check(const Kind*& found) : full(found) {}
        void spawn_refused(const Kind& kind) override { full = &kind; }
        const Kind*& full;
    };
    const Kind* full = nullptr;
    const Simulation trial(map, {}, Check(full));
    if (full == nullptr) {
        return;
    }
    const std::string& name = full->layout().name;
    if (full->declaration().per_seat > 0) {
        file.fail(
            "game",
            fmt::format("its start() spawns a {} for nobody, or more for one seat than the kind's "
                        "per_seat of {}; spawn it in join(), or change the kind's declaration",
                        name, full->declaration().per_seat));
    }
    file.table("capacity")
        .fail(name,
              fmt::format("the map starts with more than the {} that there is room for; raise it",
                          map.pools()[full - map.game().kinds.data()].capacity));
}

}  // namespace

const GameType* find_game(Games games, std::string_view name) {
    const auto found = std::ranges::find(games, name, &GameType::name);
    return found == games.end() ? nullptr : *found;
}

HostedMap read_map_config(const ConfigTable& file, Games games) {
    const GameType& game = read_game(file, games);
    MapSource source(game);
    source.name = file.path().stem().string();
    source.seats = static_cast<int>(file.integer("max_players", source.seats, 1, max_seats));
    source.rate.per_second = static_cast<int>(file.integer(
        "steps_per_second", source.rate.per_second, min_steps_per_second, max_steps_per_second));
    const MatchSettings settings = read_settings(file, game, source);

    const std::optional<FogSettings> fog = read_fog(file.table("fog"));
    check_nothing_is_hidden(file, settings, fog.has_value());
    source.hot_radius = read_metres(file.table("zones"), "hot_radius_m", source.hot_radius);

    const ConfigTable capacity = file.table("capacity");
    for (std::size_t index = 0; index < game.kinds.size(); ++index) {
        const std::string& name = game.kinds[index].layout().name;
        if (int& count = source.capacities[index]; count > 0) {
            count = static_cast<int>(capacity.integer(name, count, 1, max_slots));
        } else if (capacity.has(name)) {
            capacity.fail(name,
                          fmt::format("this kind is sized by seat, with room for {} each; change "
                                      "max_players, or per_seat in the kind's declaration",
                                      game.kinds[index].declaration().per_seat));
        }
    }
    read_rules(file.table("rules"), game.rules.layout(), source.rules.data());
    source.level = read_level(file.table("level"));
    read_tiled(file.table("tiled"), source.level);
    if (!source.level.triangles.empty() && !source.level.surfaces.empty()) {
        file.table("level").fail(
            "meshes",
            "a level with a mesh cannot have one-way surfaces; make those part of the mesh");
    }
    read_navmesh(file.table("navmesh"), source.level);
    source.commands_per_step = static_cast<int>(
        file.table("connection").integer("commands_per_step", 1, 1, max_commands_per_step));
    if (is_input_only(settings.sync.model) &&
        std::ranges::any_of(source.level.files, &LevelFile::is_server_only)) {
        file.table("level").fail("server_files",
                                 "under lockstep and rollback every client runs all the rules, and "
                                 "needs all the files; move these to level.files");
    }
    file.reject_unknown_keys();

    auto map = Map::compile(game, source);
    if (!map) {
        file.fail(map.problem().find("[capacity]") == std::string::npos ? "level" : "capacity",
                  printable(map.problem()));
    }
    check_capacity(file, **map);
    return {*map, settings, fog ? std::make_shared<const Fog>((*map)->level(), *fog) : nullptr};
}

}  // namespace tactus::detail
