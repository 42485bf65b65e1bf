// How a match is tuned. None of this changes the result of a step, so none of it is in the Map.
#pragma once

#include <memory>

#include <tactus/core/ids.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/sim/replication/interest.hpp>
#include <tactus/sim/replication/sync_model.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus::detail {

inline constexpr int max_tick_priority = 9;

struct TickSettings {
    Duration interval = 50ms;
    Duration min = 50ms;
    Duration max = 50ms;

    /// After a stall, this much game time is made up at once. The rest is never played.
    Duration max_catch_up = 250ms;

    /// How long a reason to slow down must last before it is acted on.
    Duration slow_down_after = 2s;

    /// Under load, matches of a lower priority are stretched first.
    int priority = 5;

    /// Whether to run halfway between `interval` and `min` while the shard has time to spare.
    bool tightens = false;

    friend bool operator==(const TickSettings&, const TickSettings&) = default;
};

enum class BeyondRewind : std::uint8_t { clamp, reject };

struct RewindSettings {
    /// The cap on the network's share of a rewind. The next three come on top.
    Duration max_round_trip = 200ms;
    Duration max_input_margin = 100ms;
    Duration max_extra_delay = 60ms;  ///< Render delay beyond two ticks.
    Duration jitter_allowance = 40ms;
    Duration max_late_press = 150ms;  ///< How long after its step a press may still be run.
    BeyondRewind beyond = BeyondRewind::clamp;

    friend bool operator==(const RewindSettings&, const RewindSettings&) = default;
};

struct ConnectionSettings {
    Duration timeout = 5s;
    Duration seat_hold = 60s;
    Duration ticket_lifetime = 120s;  ///< The time in which a ticket must first be used.
    std::size_t snapshot_bytes = max_datagram_bytes;

    /// Unacknowledged events. A client that falls further behind is disconnected.
    std::size_t event_buffer_bytes = 4096;
    int transfer_bytes_per_second = 512 * 1024;

    /// Whether a client on a clean link may send one packet a tick, and not one a step.
    bool has_lean_inputs = false;

    friend bool operator==(const ConnectionSettings&, const ConnectionSettings&) = default;
};

enum class AfterElimination : std::uint8_t { spectate, leave };

struct SpectatorSettings {
    int most = 128;
    /// How far behind the players they are kept.
    Duration delay{};
    /// The budget of their snapshots. What does not fit waits, as in a player's snapshot.
    int bytes_per_second = 16 << 10;

    friend bool operator==(const SpectatorSettings&, const SpectatorSettings&) = default;
};

struct MatchSettings {
    SyncSettings sync;
    SpectatorSettings spectators;
    TickSettings tick;
    RewindSettings rewind;
    ConnectionSettings connection;
    InterestSettings interest;
    AfterElimination after_elimination = AfterElimination::spectate;

    /// A sound's position is rounded to this for players who cannot see the place.
    Fixed sound_precision = 8;

    /// A match in which no seat is taken or promised for this long ends. Zero: never.
    Duration empty_timeout = 300s;
    /// For a new match whose request does not say.
    int fill_to = 0;
    /// Whether the history has every shot, and not only what the game records.
    bool records_shots = false;
    /// Whether a host that keeps recordings makes one of this match.
    bool is_recorded = true;

    /// A persistent match is a world: it is saved, and nothing but a request or its rules ends it.
    bool is_persistent() const { return empty_timeout == Duration{}; }

    /// How many steps back a view can begin, once it has been clamped.
    std::int64_t steps_in_reach(StepRate rate) const {
        // Two ticks of render delay, six between the view's two snapshots, and one to spare.
        const Duration reach = rewind.max_round_trip + rewind.max_input_margin +
                               rewind.max_extra_delay + rewind.jitter_allowance + 9 * tick.max;
        return is_input_only(sync.model) ? 0 : rate.step_at(reach).number + 2;
    }

    friend bool operator==(const MatchSettings&, const MatchSettings&) = default;
};

/// A map as the server has it.
struct HostedMap {
    std::shared_ptr<const Map> map;
    MatchSettings settings;
    std::shared_ptr<const Fog> fog{};  ///< Null on a map without.

    // The map as its clients get it.
    Bytes download() const {
        return is_input_only(settings.sync.model) ? map->compiled() : map->client_part();
    }
    std::uint64_t download_hash() const {
        return is_input_only(settings.sync.model) ? map->hash() : map->client_hash();
    }
};

/// Where counters stand in something that has run this long. Only the simulator sets it, to show
/// that nothing wraps.
struct Uptime {
    std::int64_t seconds = 0;

    Step step(StepRate rate) const { return {seconds * rate.per_second}; }
    std::uint64_t tick() const { return static_cast<std::uint64_t>(seconds) * 20; }
    std::uint64_t packet_number() const { return static_cast<std::uint64_t>(seconds) * 60; }
};

struct MatchPlan {
    MatchId id;
    HostedMap hosted;
    std::uint64_t seed = 0;
    bool endless = false;
    std::uint16_t fill_to = 0;  ///< Bots keep this many seats played.
    std::uint32_t epoch = 1;
    Uptime uptime{};
    /// Whether it writes a journal, which someone must then empty about once a second.
    bool keeps_journal = false;
    /// Whether it fills a recording buffer, which someone must then empty as often.
    bool is_recorded = false;
    Duration emptied_every = 1s;  ///< The recording buffer is larger if this is longer.
};

}  // namespace tactus::detail
