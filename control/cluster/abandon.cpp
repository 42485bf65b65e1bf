#include <tactus/control/cluster/abandon.hpp>
#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/storage/worlds/newest_save.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {
namespace {

/// Writes the outbox messages and the history that are still in the match's checkpoint, if that can
/// be read. Returns when the match was last played.
WallTime write_saved_history(const MatchRecord& match, CheckpointStore& checkpoints,
                             WorldCopies& copies) {
    const std::optional<std::string> packed = checkpoints.fence(match.id, match.epoch);
    WallTime last_played = wall_time_now();
    std::vector<HistoryBatch> unwritten;
    try {
        const SavedMatch saved = newest_save(match.id, packed, copies).saved;
        last_played = saved.time;
        unwritten = unpack_batches(saved.history);
    } catch (const DatabaseError&) {
        throw;
    } catch (const std::runtime_error&) {
        unwritten.clear();
    }
    std::vector<const HistoryBatch*> batches;
    for (HistoryBatch& batch : unwritten) {
        batch.epoch = match.epoch;
        batches.push_back(&batch);
    }
    if (!batches.empty()) {
        copies.history().write(batches);
    }
    return last_played;
}

}  // namespace

bool abandon(const MatchRecord& match, std::string_view reason, CheckpointStore& checkpoints,
             WorldCopies& copies, ControlCounters& counters) {
    const WallTime last_played = write_saved_history(match, checkpoints, copies);
    if (!copies.history().finish(match.id, match.epoch,
                                 {MatchState::crashed, wall_time_now(), std::string(reason)})) {
        return false;
    }
    log(LogLevel::error, "match " + to_string(match.id) + ": crashed: " + std::string(reason));
    ++counters.crashed;
    counters.add_downtime(last_played);
    return true;
}

bool end_world(const MatchRecord& world, CheckpointStore& checkpoints, WorldCopies& copies) {
    write_saved_history(world, checkpoints, copies);
    return copies.history().finish(world.id, world.epoch,
                                   {MatchState::ended, wall_time_now(), "match_ended"});
}

}  // namespace tactus::detail
