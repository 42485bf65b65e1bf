// What the simulator counts, and the report that it makes of it.
#pragma once

#include <map>

#include <tactus/app/figures.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Shares and means leave out the first three seconds.
struct SimulationCounts {
    struct Mean {
        double sum = 0;
        std::int64_t count = 0;

        void add(double value) {
            sum += value;
            ++count;
        }
    };

    struct Shots {
        std::int64_t on_target = 0;
        std::int64_t on_target_hit = 0;
    };

    int players_connected = 0;
    Figures::Tally players_by_map;
    int bots = 0;
    int avatars = 0;
    Figures::Tally closed;
    std::int64_t reconnects = 0;
    std::int64_t players_flagged = 0;
    Duration longest_recovery{};

    int journeys = 0;
    int journeys_turned_back = 0;
    int moves = 0;
    int recoveries = 0;
    std::int64_t steps_undone = 0;
    Duration played{};
    bool is_finished = false;
    std::string outcome_map;
    std::string outcome = "null";  ///< As JSON.

    std::int64_t snapshots_compared = 0;
    std::int64_t snapshots_wrong = 0;
    std::int64_t decode_errors = 0;
    std::int64_t entities_updated = 0;
    std::int64_t entities_withheld = 0;
    std::int64_t entities_leaked = 0;
    std::int64_t desyncs_detected = 0;
    int desyncs_unresolved = 0;
    std::int64_t state_transfers = 0;
    std::int64_t outbox_messages = 0;
    std::int64_t rollbacks = 0;
    std::int64_t steps_replayed = 0;

    std::int64_t events_sent = 0;
    std::int64_t events_lost = 0;
    std::int64_t events_duplicated = 0;

    Mean inputs_missed;
    Mean corrections;
    Mean input_margin_ms;
    Mean render_delay_ms;
    std::int64_t riders_compared = 0;
    double rider_offset_m_max = 0;

    std::int64_t shots_fired = 0;
    std::int64_t shots_off_target_hit = 0;
    Shots shots;
    Shots slowest_quarter_shots;

    /// Over the run's second half: how many packets waited each whole number of milliseconds.
    std::map<std::int64_t, std::int64_t> queue_waits;
    Mean throttled;
    Mean snapshots_sent;
    std::int64_t late_presses = 0;

    Mean snapshot_bytes;
    Mean input_bytes;
    std::size_t longest_datagram = 0;
    Duration shortest_tick{};
    Duration longest_tick{};
    int tick_changes = 0;
    Duration largest_view_jump{};
    std::uint64_t world_hash = 0;

    Figures report() const;
};

}  // namespace tactus::detail
