#include <tactus/control/cluster/abandon.hpp>
#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {

bool abandon(const MatchRecord& match, std::string_view reason, CheckpointStore& checkpoints,
             HistoryStore& history, ControlCounters& counters) {
    const std::optional<std::string> packed = checkpoints.fence(match.id, match.epoch);
    WallTime last_played = wall_time_now();
    std::vector<HistoryBatch> unwritten;
    try {
        if (packed) {
            const SavedMatch saved = SavedMatch::unpack(*packed);
            last_played = saved.time;
            unwritten = unpack_batches(saved.history);
        }
    } catch (const std::runtime_error&) {
        unwritten.clear();
    }
    std::vector<const HistoryBatch*> batches;
    for (HistoryBatch& batch : unwritten) {
        batch.epoch = match.epoch;
        batches.push_back(&batch);
    }
    if (!batches.empty()) {
        history.write(batches);
    }
    if (!history.finish(match.id, match.epoch,
                        {MatchState::crashed, wall_time_now(), std::string(reason)})) {
        return false;
    }
    log(LogLevel::error, "match " + to_string(match.id) + ": crashed: " + std::string(reason));
    ++counters.crashed;
    counters.add_downtime(last_played);
    return true;
}

}  // namespace tactus::detail
