#include <cmath>

#include <fmt/format.h>

#include <tactus/app/loadgen/period.hpp>

namespace tactus::detail {

double quantile(std::vector<double> values, double share) {
    if (values.empty()) {
        return 0;
    }
    std::ranges::sort(values);
    const double place = share * static_cast<double>(values.size() - 1);
    return std::lerp(values[static_cast<std::size_t>(place)],
                     values[static_cast<std::size_t>(std::ceil(place))], place - std::floor(place));
}

double Period::packets_per_second() const {
    return (count("tactus_packets_received_total") + count("tactus_packets_sent_total")) /
           seconds();
}

double Period::late_tick_share() const {
    const std::string name = "tactus_tick_lateness_seconds";
    const double bound = to_seconds(tick_lateness);
    const double ticks = count(name + "_count");
    const double on_time = end_.server.at_most(name, bound) - start_.server.at_most(name, bound);
    return ticks > 0 ? std::max(ticks - on_time, 0.0) / ticks : 0;
}

double Period::missed_input_share() const {
    const double missed = count("tactus_inputs_missed_total");
    return missed / std::max(missed + count("tactus_inputs_total"), 1.0);
}

double Period::offered_share() const {
    // Averaged over all the host's matches, since others may be using it too.
    const double steps_each =
        count("tactus_steps_total") / std::max(end_.server.sum("tactus_matches"), 1.0);
    // Steps are counted a tick at a time, and inputs as they are sent.
    constexpr double uncertain_steps = 4;
    const double due = (steps_each - uncertain_steps) * end_.wanted;
    return due > 0 ? bots_.count(&BotTotals::inputs) / due : 1;
}

double Period::busy_share() const {
    const std::vector<double> before = start_.server.each("tactus_busy_seconds_total");
    const std::vector<double> after = end_.server.each("tactus_busy_seconds_total");
    double busiest = 0;
    for (std::size_t shard = 0; shard < std::min(before.size(), after.size()); ++shard) {
        busiest = std::max(busiest, after[shard] - before[shard]);
    }
    return busiest / seconds();
}

double Period::memory_mib() const {
    return end_.server.sum("process_resident_memory_bytes") / (1 << 20);
}

std::string Period::shortfall() const {
    if (end_.bots.playing < end_.wanted || bots_.count(&BotTotals::reconnects) > 0) {
        return "players lost their connections";
    }
    if (bots_.loss() >= most_loss) {
        return fmt::format("{:.2f}% of packets were lost", 100 * bots_.loss());
    }
    if (late_tick_share() > most_late_ticks) {
        return fmt::format("{:.1f}% of ticks began over 5 ms late", 100 * late_tick_share());
    }
    if (offered_share() < least_offered) {
        return fmt::format("the bots sent {:.1f}% of their inputs", 100 * offered_share());
    }
    return {};
}

Figures::Row Period::row(Figures::Row own) const {
    own.insert(own.end(), {{"matches", end_.matches},
                           {"players", end_.bots.playing},
                           {"packets_per_s", std::round(packets_per_second())},
                           {"loss_share", bots_.loss()},
                           {"late_tick_share", late_tick_share()},
                           {"missed_input_share", missed_input_share()},
                           {"shard_busy_share", busy_share()},
                           {"generator_busy_share", bots_.busy_share()},
                           {"memory_mib", memory_mib()}});
    return own;
}

}  // namespace tactus::detail
