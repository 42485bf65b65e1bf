// Keeps a host's matches safe from its death. About once a second it takes each match's checkpoint
// and journal from its shard, stores the one, and only then lets the other's outbox go.
#pragma once

#include <map>

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/host/matches/seat_index.hpp>
#include <tactus/control/host/matches/supersessions.hpp>
#include <tactus/control/storage/history/writer.hpp>
#include <tactus/control/storage/recordings/recorder.hpp>
#include <tactus/shard/host.hpp>

namespace tactus::detail {

/// Any thread may call it. A call that needs a shard may throw ShardUnresponsive.
class Checkpointer {
public:
    struct Parts {
        Host& host;
        const std::string& host_id;
        HistoryWriter& writer;
        Recorder& recorder;
        CheckpointStore& checkpoints;
        ReconnectCache* cache;  ///< Null on a lone host, which saves only its persistent matches.
        Supersessions& supersessions;
        ControlCounters& counters;
    };

    explicit Checkpointer(Parts parts) : parts_(parts) {}

    /// For a match that a shard is about to be given.
    MatchLock keep(Match& match);

    /// Empty if the match is not running here.
    MatchLock match_lock(MatchId id);

    std::vector<std::shared_ptr<MatchEntry>> entries() const;
    int size() const;
    CheckpointStore& checkpoints() const { return parts_.checkpoints; }
    const SeatIndex& seats() const { return seats_; }

    /// Takes a checkpoint now. Once it is `stored`, no recovery can undo what has been done.
    StoreResult checkpoint_now(const MatchLock& match_lock);

    /// Stops the match and captures it as it stands. It is not taken if the match has ended.
    MatchCapture freeze(const MatchLock& match_lock, Checkpoint kind);
    void thaw(const MatchLock& match_lock);

    /// Stores a capture and passes its journal on. Each that was taken must come here.
    StoreResult commit(const MatchLock& match_lock, MatchCapture& capture);

    /// The match goes on elsewhere, or later. What no stored checkpoint holds is dropped.
    void let_go(const MatchLock& match_lock);

    /// For a match that has ended and left its shard.
    void settle(Match& retired);

    /// Takes the checkpoints of one share of the matches, and next time those of the next. For one
    /// thread.
    static constexpr int shares = 4;
    void run_round();

private:
    struct Work {
        MatchEntry* entry;
        MatchCapture* capture;
    };

    std::optional<Checkpoint> routine_kind(const MatchEntry& entry) const;
    void save_all(int shard, std::span<const std::shared_ptr<MatchEntry>> due);
    void capture_all(std::span<const Work> batch);
    std::vector<StoreResult> commit_all(std::span<const Work> batch);
    HistoryBatch history_of(const Work& work) const;
    PackedCheckpoint pack(const Work& work, std::string unwritten) const;
    void publish(std::span<const Work> batch, std::span<const SeatRecord> records) const;
    void close(MatchEntry& entry, RecordingEnd why);

    Parts parts_;
    SeatIndex seats_;
    mutable std::mutex mutex_;
    std::map<MatchId, std::shared_ptr<MatchEntry>> entries_;

    // The rounds' own.
    std::uint64_t rounds_ = 0;
    std::vector<MatchCapture> captures_;
};

}  // namespace tactus::detail
