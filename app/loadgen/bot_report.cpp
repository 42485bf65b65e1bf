#include <fmt/format.h>

#include <tactus/app/loadgen/bot_report.hpp>

namespace tactus::detail {
namespace {

Figures::Tally named_reasons(const BotTotals& totals) {
    Figures::Tally tally;
    for (int reason = 0; reason < disconnect_reason_count; ++reason) {
        if (totals.reasons[reason] > 0) {
            tally[std::string(name_of(static_cast<DisconnectReason>(reason)))] =
                totals.reasons[reason];
        }
    }
    return tally;
}

}  // namespace

double BotPeriod::loss() const {
    if (count(&BotTotals::due_down) == 0) {
        return (after.losses - before.losses) / std::max(count(&BotTotals::snapshots_decoded), 1.0);
    }
    const auto lost = [&](std::uint64_t BotTotals::* arrived, std::uint64_t BotTotals::* due) {
        return count(due) > 0 ? 1 - share(arrived, due) : 0;
    };
    return std::max({lost(&BotTotals::arrived_up, &BotTotals::due_up),
                     lost(&BotTotals::arrived_down, &BotTotals::due_down), 0.0});
}

std::string BotPeriod::traffic() const {
    return fmt::format("inputs {:.0f}/s  snapshots {:.0f}/s of {:.0f} B", rate(&BotTotals::inputs),
                       rate(&BotTotals::snapshots),
                       share(&BotTotals::snapshot_bytes, &BotTotals::snapshots));
}

Figures report_bots(const BotPeriod& played, int matches) {
    const BotTotals& sum = played.after;
    const int still_trying = std::max(sum.waiting + sum.joining - sum.rejoining, 0);
    Figures figures;
    figures.heading("Players");
    figures.add("matches", matches);
    figures.add("seconds", to_seconds(played.length));
    figures.add("players_connected", sum.playing);
    figures.add("join_failures", sum.never_joined + still_trying);
    figures.add("disconnects", sum.seats_lost);
    figures.add("disconnect_reasons", named_reasons(sum));
    figures.add("reconnects", sum.reconnects);

    figures.heading("Traffic");
    figures.add("inputs_sent", sum.inputs);
    figures.add_ratio("input_bytes_mean", sum.input_bytes, sum.inputs);
    figures.add("snapshots_received", sum.snapshots);
    figures.add_ratio("snapshot_bytes_mean", sum.snapshot_bytes, sum.snapshots);
    figures.add("snapshot_gap_ms_max", to_milliseconds(sum.longest_gap));
    figures.add("loss_share", played.loss());

    figures.heading("Checked by full bots");
    figures.add("snapshots_decoded", sum.snapshots_decoded);
    figures.add_ratio("rtt_ms_mean", to_milliseconds(sum.round_trips), sum.snapshots_decoded);
    figures.add("events_received", sum.events);
    figures.add("decode_errors", sum.decode_errors);
    figures.add("desyncs", sum.desyncs);
    figures.add_ratio("corrections_share", sum.corrections, sum.snapshots_decoded);

    const double blind = played.share(&BotTotals::blind_thoughts, &BotTotals::thoughts);
    figures.heading("Generator");
    figures.add("generator_busy_share", played.busy_share());
    figures.add("generator_late_share", played.late_share());
    figures.add("generator_limited", played.is_generator_the_limit());
    figures.add("thin_blind_share", blind);
    if (played.is_generator_the_limit()) {
        fmt::print(stderr,
                   "The load generator was itself the limit; give it --thin, more --threads, or "
                   "cores of its own.\n");
    }
    if (blind > 0.05) {
        fmt::print(stderr,
                   "Thin bots often could not be seen by their scout, and so played less than full "
                   "bots would. On a map with fog or an interest radius, leave --thin out.\n");
    }
    return figures;
}

}  // namespace tactus::detail
