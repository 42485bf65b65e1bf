// Keeps a host's matches safe from its death. About once a second it takes each match's checkpoint
// and journal from its shard. It stores the checkpoint, and only then lets the journal's outbox
// messages go to the database. A persistent world's wait for a durable copy instead.
#pragma once

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/cluster/lease.hpp>
#include <tactus/control/host/matches/capture_source.hpp>
#include <tactus/control/host/matches/match_registry.hpp>
#include <tactus/control/host/matches/seat_index.hpp>
#include <tactus/control/host/matches/supersessions.hpp>
#include <tactus/control/host/matches/world_copier.hpp>
#include <tactus/control/storage/history/writer.hpp>
#include <tactus/control/storage/recordings/recorder.hpp>

namespace tactus::detail {

/// Where a match's captures go.
struct CaptureOutputs {
    CheckpointStore& checkpoints;
    WorldCopier& copier;
    HistoryWriter& writer;
    Recorder& recorder;
    SeatIndex& seats;
};

/// Where a capture has been stored.
struct SaveResult {
    StoreResult checkpoint = StoreResult::failed;
    StoreResult copy = StoreResult::failed;  ///< As a durable copy, if that was waited for.
};

/// Any thread may call it. A call that needs a shard may throw ShardUnresponsive.
class Checkpointer {
public:
    /// A lone host saves only its persistent matches; one in a cluster `saves_all`.
    Checkpointer(CaptureSource& source, MatchRegistry& registry, CaptureOutputs outputs,
                 Supersessions& supersessions, ControlCounters& counters, const HostLease& self,
                 bool saves_all, int threads)
        : source_(source),
          registry_(registry),
          outputs_(outputs),
          supersessions_(supersessions),
          counters_(counters),
          self_(self),
          saves_all_(saves_all),
          lanes_(threads) {}

    /// Once it is `stored`, no recovery can undo what has been done to the match.
    StoreResult checkpoint_now(const MatchLock& match);

    /// For a caller that changes the match and captures it in one visit to its shard. This thread's
    /// capture, prepared; once it is taken it must go to `commit`.
    MatchCapture& prepare_for_change(const MatchLock& match) const;

    /// As `checkpoint_now`, for a change that another match relies on, as travel does. In a
    /// cluster, a persistent world's is `stored` only once its durable copy is too.
    StoreResult checkpoint_durably(const MatchLock& match);

    /// `commit` for a persistent world that is about to stop, with a durable copy.
    SaveResult commit_for_stop(const MatchLock& match, MatchCapture& capture);

    /// Stores a capture and passes its journal on. Every capture that was taken must come here. If
    /// it shows that the match has ended, the match becomes `ending`.
    StoreResult commit(const MatchLock& match, MatchCapture& capture);

    /// The same for the last capture of a match that has ended and left its shard.
    void commit_last(Match& retired);

    /// For a match that goes on elsewhere, or later. What no stored checkpoint has is dropped.
    void forget(const MatchLock& match);

    /// Each of the `threads` calls this with its own number, and has its own shards. It takes the
    /// checkpoints of one share of their matches, and next time those of the next.
    static constexpr int shares = 4;
    void run_round(int thread);

    /// All the rounds of all the threads, once those have stopped.
    void capture_everything();

private:
    struct Work {
        MatchEntry* entry;
        MatchCapture* capture;
        /// If set, a persistent world gets a copy with this reason, and the commit waits for it.
        std::optional<CopyReason> awaited_copy{};
    };

    /// What one thread keeps from round to round.
    struct Lane {
        std::uint64_t rounds = 0;
        std::vector<MatchCapture> captures;
    };

    std::optional<Checkpoint> routine_kind(const MatchEntry& entry) const;
    void save_all(Lane& lane, int shard, std::span<const std::shared_ptr<MatchEntry>> due);
    void capture_all(std::span<const Work> batch);

    struct StagedBatch {
        std::vector<PackedCheckpoint> checkpoints;
        std::vector<std::uint64_t> marks;  ///< The history writer's, one for each checkpoint.
        std::vector<SeatRecord> records;
        std::vector<Vacancy> vacancies;
    };

    /// Hands on the recordings and the history, and packs what is to be stored.
    StagedBatch stage_all(std::span<const Work> batch);
    std::vector<SaveResult> commit_all(std::span<const Work> batch);
    StoreResult copy_if_due(const Work& work, PackedCheckpoint checkpoint, std::uint64_t mark);
    static HistoryBatch history_of(const Work& work);
    PackedCheckpoint pack(const Work& work, std::string unwritten) const;
    void close_outputs(const MatchEntry& entry, RecordingEnd why);

    CaptureSource& source_;
    MatchRegistry& registry_;
    CaptureOutputs outputs_;
    Supersessions& supersessions_;
    ControlCounters& counters_;
    const HostLease& self_;
    bool saves_all_;
    std::vector<Lane> lanes_;
};

}  // namespace tactus::detail
