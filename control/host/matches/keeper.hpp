// Keeps a host's matches safe from its death. About once a second it takes each match's checkpoint
// and journal from its shard, stores the one, and only then lets the other's outbox go.
#pragma once

#include <map>

#include <tactus/control/cluster/tally.hpp>
#include <tactus/control/host/matches/seat_index.hpp>
#include <tactus/control/host/matches/supersessions.hpp>
#include <tactus/control/storage/history/writer.hpp>
#include <tactus/control/storage/recordings/recorder.hpp>
#include <tactus/shard/host.hpp>

namespace tactus::detail {

/// Any thread may call it. A call that needs a shard may throw ShardUnresponsive.
class Keeper {
public:
    struct Parts {
        Host& host;
        const std::string& host_id;
        HistoryWriter& writer;
        Recorder& recorder;
        CheckpointStore& checkpoints;
        ReconnectCache* cache;  ///< Null on a lone host, which saves only its persistent matches.
        Supersessions& supersessions;
        Tally& tally;
    };

    explicit Keeper(Parts parts) : parts_(parts) {}

    /// For a match that a shard is about to be given.
    Hold keep(const Match& match);

    /// Empty if the match is not running here.
    Hold hold(MatchId id);

    std::vector<std::shared_ptr<Custody>> custodies() const;
    int size() const;
    CheckpointStore& checkpoints() const { return parts_.checkpoints; }
    const SeatIndex& seats() const { return seats_; }

    /// Takes a checkpoint now. Once it is `stored`, no recovery can undo what has been done.
    Storage secure(const Hold& hold);

    /// Stops the match and captures it as it stands. It is not taken if the match has ended.
    Capture freeze(const Hold& hold, Checkpoint kind);
    void thaw(const Hold& hold);

    /// Stores a capture and passes its journal on. Each that was taken must come here.
    Storage commit(const Hold& hold, Capture& capture);

    /// The match goes on elsewhere, or later. What no stored checkpoint holds is dropped.
    void let_go(const Hold& hold);

    /// For a match that has ended and left its shard.
    void settle(Match& retired);

    /// Takes the checkpoints of one share of the matches, and next time those of the next. For one
    /// thread.
    static constexpr int shares = 4;
    void run_round();

private:
    struct Work {
        Custody* custody;
        Capture* capture;
    };

    std::optional<Checkpoint> routine_kind(const Custody& custody) const;
    void save_all(int shard, std::span<const std::shared_ptr<Custody>> due);
    void capture_all(std::span<const Work> batch);
    std::vector<Storage> commit_all(std::span<const Work> batch);
    HistoryBatch history_of(const Work& work) const;
    PackedCheckpoint pack(const Work& work, std::string unwritten) const;
    void publish(std::span<const Work> batch, std::span<const SeatRecord> records) const;
    void close(Custody& custody, RecordingEnd why);

    Parts parts_;
    SeatIndex seats_;
    mutable std::mutex mutex_;
    std::map<MatchId, std::shared_ptr<Custody>> custodies_;

    // The rounds' own.
    std::uint64_t rounds_ = 0;
    std::vector<Capture> captures_;
};

}  // namespace tactus::detail
