#include <tactus/match/snapshot_source.hpp>

namespace tactus::detail {
namespace {

/// Half as many baselines will do where they still span four times the longest fair round trip.
int baselines_to_keep(const MatchSettings& settings) {
    constexpr int half = baseline_ticks / 2;
    const Duration needed = 4 * std::max<Duration>(settings.rewind.max_round_trip, 200ms);
    return half * settings.tick.min >= needed ? half : baseline_ticks;
}

}  // namespace

SnapshotSource::SnapshotSource(const MatchContext& context)
    : context_(context),
      ring_(context.map(), context.plan.uptime.tick(), baselines_to_keep(context.settings())),
      interest_(context.map(), context.settings().interest, context.plan.hosted.fog.get()),
      expedited_(context.map().blocks()),
      expedited_next_(expedited_) {}

void SnapshotSource::capture(const SnapshotHeader& header) {
    // With a steady round trip, snapshots form a few chains of baselines that never meet. A period
    // of whole ticks would check the same chain each time.
    const int period = std::max(context_.map().rate().per_second * 53 / 60, 1);
    are_checksums_due_ = header.step.number / period != header_.step.number / period;
    ring_.capture(context_.world());
    header_ = header;
    header_.tick = static_cast<std::uint8_t>(ring_.tick());
    expedited_.swap(expedited_next_);
    std::ranges::fill(expedited_next_, 0);
    interest_.index(context_.world());
    context_.services->writer.begin_tick();
}

}  // namespace tactus::detail
