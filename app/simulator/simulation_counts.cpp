#include <fmt/format.h>

#include <tactus/app/simulator/simulation_counts.hpp>

namespace tactus::detail {
namespace {

std::int64_t percentile(const std::map<std::int64_t, std::int64_t>& counts, int percent) {
    std::int64_t total = 0;
    for (const auto& [value, count] : counts) {
        total += count;
    }
    std::int64_t seen = 0;
    for (const auto& [value, count] : counts) {
        seen += count;
        if (100 * seen >= percent * total) {
            return value;
        }
    }
    return 0;
}

}  // namespace

Figures SimulationCounts::report() const {
    Figures report;
    const auto add_mean = [&](const char* key, const Mean& mean) {
        report.add_ratio(key, mean.sum, mean.count);
    };
    report.heading("Players");
    report.add("players_connected", players_connected);
    report.add("players_by_map", players_by_map);
    report.add("bots", bots);
    report.add("avatars", avatars);
    report.add("disconnect_reasons", closed);
    report.add("reconnects", reconnects);
    report.add("players_flagged", players_flagged);
    report.add("recovery_ms_max", to_milliseconds(longest_recovery));

    report.heading("Matches");
    report.add("seconds_played", to_seconds(played));
    report.add("journeys", journeys);
    report.add("journeys_turned_back", journeys_turned_back);
    report.add("moves", moves);
    report.add("recoveries", recoveries);
    report.add("steps_undone", steps_undone);
    report.add("finished", is_finished);
    report.add("outcome_map", outcome_map);
    report.add("outcome", Figures::Json{outcome});

    report.heading("Snapshots and events");
    report.add("snapshots_compared", snapshots_compared);
    report.add("snapshots_wrong", snapshots_wrong);
    report.add("decode_errors", decode_errors);
    report.add_ratio("entities_withheld_share", entities_withheld,
                     entities_withheld + entities_updated);
    report.add("entities_leaked", entities_leaked);
    report.add("desyncs_detected", desyncs_detected);
    report.add("desyncs_unresolved", desyncs_unresolved);
    report.add("state_transfers", state_transfers);
    report.add("events_sent", events_sent);
    report.add("events_lost", events_lost);
    report.add("events_duplicated", events_duplicated);
    report.add("outbox_messages", outbox_messages);

    report.heading("Feel");
    add_mean("inputs_missed_share", inputs_missed);
    report.add("late_presses", late_presses);
    add_mean("corrections_share", corrections);
    add_mean("input_margin_ms_mean", input_margin_ms);
    add_mean("render_delay_ms_mean", render_delay_ms);
    report.add("view_jump_ms_max", to_milliseconds(largest_view_jump));
    report.add("riders_compared", riders_compared);
    report.add("rider_offset_m_max", rider_offset_m_max);

    report.add("rollbacks", rollbacks);
    report.add_ratio("rollback_steps_mean", steps_replayed, rollbacks);
    report.heading("Shots");
    report.add("shots_fired", shots_fired);
    report.add("shots_on_target", shots.on_target);
    report.add("shots_on_target_hit", shots.on_target_hit);
    report.add("shots_off_target_hit", shots_off_target_hit);
    report.add_ratio("on_target_hit_share", shots.on_target_hit, shots.on_target);
    report.add_ratio("slowest_quarter_hit_share", slowest_quarter_shots.on_target_hit,
                     slowest_quarter_shots.on_target);
    report.add_ratio("off_target_hit_share", shots_off_target_hit, shots_fired);

    report.heading("Wire and world");
    add_mean("snapshot_bytes_mean", snapshot_bytes);
    add_mean("input_bytes_mean", input_bytes);
    report.add("queue_ms_p95", percentile(queue_waits, 95));
    add_mean("throttled_share", throttled);
    add_mean("snapshots_sent_share", snapshots_sent);
    report.add("datagram_bytes_max", longest_datagram);
    report.add("tick_ms_min", shortest_tick / 1ms);
    report.add("tick_ms_max", longest_tick / 1ms);
    report.add("tick_changes", tick_changes);
    report.add("world_hash", fmt::format("{:016x}", world_hash));
    return report;
}

}  // namespace tactus::detail
