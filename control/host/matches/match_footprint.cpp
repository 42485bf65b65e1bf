#include <tactus/control/host/matches/match_footprint.hpp>

namespace tactus::detail {

MatchFootprint MatchFootprint::of(Match& made, const AllocationMeter& meter) {
    const auto capture_for = [&](Checkpoint kind) {
        return static_cast<std::int64_t>(made.checkpoint_room(kind) + made.journal().capacity() +
                                         made.recorder().room());
    };
    // A match holds all that a capture copies, which counts where the meter sees nothing.
    const std::int64_t bytes = std::max(meter.bytes(), capture_for(Checkpoint::recovery));
    return {.match = bytes,
            .capture = capture_for(Checkpoint::recovery),
            .move = bytes + capture_for(Checkpoint::move)};
}

MatchFootprint MatchFootprint::measure(const HostedMap& hosted) {
    const AllocationMeter meter;
    const auto made = std::make_unique<HostedMatch>(MatchPlan{
        .hosted = hosted, .keeps_journal = true, .is_recorded = hosted.settings.is_recorded});
    MatchFootprint footprint = of(made->match, meter);
    if (hosted.settings.spectators.most > 0) {
        const AllocationMeter spectators_meter;
        const auto watching = std::make_unique<Spectators>(hosted);
        footprint.spectators = spectators_meter.bytes();
    }
    return footprint;
}

}  // namespace tactus::detail
