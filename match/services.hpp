// What a shard lends to its matches: somewhere to send, to count and to report.
#pragma once

#include <tactus/core/counter.hpp>
#include <tactus/core/datagram_sink.hpp>
#include <tactus/match/governor.hpp>
#include <tactus/match/journey.hpp>
#include <tactus/match/unreliable_events.hpp>
#include <tactus/net/protocol/ticket.hpp>
#include <tactus/sim/replication/snapshot/snapshot_writer.hpp>
#include <tactus/sim/world/step_context.hpp>

namespace tactus::detail {

/// Summed over the matches of a shard. docs/metrics.md says what each means.
struct PlayCounters {
    Counter packets_sent;
    Counter bytes_sent;
    Counter snapshots;
    Counter entities_withheld;
    Counter snapshots_throttled;
    Counter snapshots_skipped;
    Counter steps;
    Counter steps_skipped;
    Counter inputs;
    Counter inputs_missed;
    Counter late_presses;
    Counter commands;
    Counter events;
    Counter unreliable_dropped;
    Counter outbox_messages;
    Counter spawns_refused;
    Counter shots;
    Counter hits;
    Counter rewinds_clamped;
    Counter rewinds_rejected;
    Counter players_flagged;
    Counter desyncs;
    Counter connections;
    Counter reconnections;
    Counter address_changes;
    Counter history_dropped;
    Counter state_transfers;
    Counter spectators_connected;
    Counter spectator_bytes_encoded;
    Counter spectator_events_dropped;
    Counter recordings_broken;
    /// What the game's code is at work on, for a watchdog or a crash report. Zero between ticks.
    Counter running_match;
    Counter running_step;
    std::array<Counter, disconnect_reason_count> disconnects;
    std::array<Counter, disconnect_reason_count> refusals;
    std::array<Counter, drop_reason_count> drops;

    void drop(DropReason reason) { drops[static_cast<int>(reason)].add(); }
};

/// Something worth a line in the log. It is plain data, and is put into words on another thread.
struct Notice {
    enum class Kind : std::uint8_t {
        connected,
        reconnected,
        roamed,
        disconnected,
        seat_released,
        flagged,
        desync,
        stalled,
        spawn_refused,
        logged,  ///< By the game's rules.
    };

    Kind kind = Kind::connected;
    MatchId match;
    Seat seat;
    Text<max_player_name_bytes> player;
    Address address;
    DisconnectReason reason = DisconnectReason::unknown;
    Desync desync;
    Duration skipped{};
    const EntityKind* full_kind = nullptr;
    Step step{};
    std::uint32_t lines_dropped = 0;  ///< Since the last line that the game logged.
    Text<max_game_log_bytes> line{};
};

/// A player whom the game has sent to another map. The control plane finds them a seat there.
struct TravelRequest {
    SeatGrant from;
    Text<128> map;
    PlayerInfo player;
    JourneyId journey;
};

class NoticeSink {
public:
    virtual ~NoticeSink() = default;
    virtual void post(const Notice& notice) = 0;

    /// False if it cannot be passed on.
    virtual bool post(const TravelRequest& request) = 0;
};

struct MatchServices {
    DatagramSink& sink;
    SnapshotWriter& writer;
    PlayCounters& counters;
    NoticeSink& notices;
    Pressure pressure{};

    /// Set by a match whose next tick has moved outside a tick.
    bool has_rescheduled = false;

    UnreliableEvents unreliable_events{};
};

/// Sees inside a match. The simulator and the tests use it.
class MatchObserver {
public:
    virtual ~MatchObserver() = default;

    /// An input arrived in time to be used, `margin` before its step's nominal time.
    virtual void input_arrived(Seat /*seat*/, Step /*step*/, Duration /*margin*/) {}

    /// A press that came too late for its own step goes into the one about to be run.
    virtual void press_moved(Seat /*seat*/, Step /*from*/, Step /*to*/) {}

    /// The input of the step about to be run, which a replay may overwrite.
    virtual void before_step(StepInput& /*step_input*/) {}
    virtual void after_step(const World& /*world*/) {}
    virtual void shot(const World& /*world*/, Seat /*seat*/, const Impact& /*impact*/) {}
    virtual void event_queued(Seat /*seat*/, Bytes /*encoded*/) {}

    /// The world that this tick's snapshots describe.
    virtual void captured(const World& /*world*/) {}
    virtual void relevant(Seat /*seat*/, std::span<const SlotSet> /*entities*/) {}
    virtual void connected(Seat /*seat*/) {}
};

}  // namespace tactus::detail
