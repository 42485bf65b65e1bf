// The server's side of one match. It keeps the order of a tick, and owns the parts that do the
// work. It is handed packets and the time, and touches no socket or clock, so every back end and
// the simulator drive the same code. Once made, it never allocates.
#pragma once

#include <tactus/match/connections.hpp>
#include <tactus/match/match_output.hpp>
#include <tactus/match/server_bots.hpp>

namespace tactus::detail {

class MatchProfiler;

/// What a checkpoint is for. The numbers are stored.
enum class Checkpoint : std::uint8_t {
    recovery = 0,  ///< The world and the seats. Players come back as after any lost connection.
    move = 1,      ///< Also the rewind buffer and all that is under way, so nothing is lost.
};

class Match {
public:
    /// The numbers are stored.
    enum class Status : std::uint8_t {
        lobby,  ///< Nobody has joined yet.
        active,
        ended,        ///< It is telling its players that it has ended.
        handed_over,  ///< It goes on elsewhere, and is telling its players where.
    };

    explicit Match(MatchPlan plan);
    Match(const Match&) = delete;
    Match& operator=(const Match&) = delete;

    /// For a match that has just been made, before a restore.
    void each_spare(SpareMemory::Visitor visit);

    /// Before anything else but a restore. The services must outlive the match's use.
    void start(MatchServices& services, Instant first_tick);
    void observe(MatchObserver* observer) { context_.observer = observer; }

    /// Takes new tuning at once. Ticks cannot go far past the bounds that the match began with.
    void retune(MatchSettings settings);

    /// Takes the Spectators, unless it has them. They are made off the shard, for a first
    /// spectator.
    void admit_spectators(std::unique_ptr<Spectators>& spectators);

    /// Takes a profiler that was made off the shard, and leaves in its place any that it had.
    void start_profile(std::shared_ptr<MatchProfiler>& profiler, Instant now);
    void stop_profile();
    bool is_profiled() const { return context_.is_profiled; }
    /// The latest, which keeps its results when it stops. Null if there has been none.
    const MatchProfiler* profiler() const { return profiler_.get(); }

    // A tick is these three, in order, once the scheduler's `next_tick` has come.
    void simulate(Instant now);
    void capture(Instant now);
    void send(Instant now);

    /// Disconnects everyone. The match is over once they have been told.
    void end(DisconnectReason reason, Instant now);

    /// Stops without ending: the players are told this, and the game and the journal nothing.
    void hand_over(const CloseMessage& close_message, Instant now);

    Status status() const;
    bool is_over() const;

    /// Whether the game wants more players sent to it.
    bool is_joinable() const {
        return !context_.has_stopped && !world().header().closed && !world().header().finished;
    }

    // Checkpoints; in match_checkpoint.cpp.

    /// The most that `save` writes. It never changes.
    std::size_t checkpoint_room(Checkpoint kind) const;
    std::size_t save(Checkpoint kind, MutableBytes room, Instant now) const;

    /// For a new match, before `start`. It may allocate. After a problem the match is of no use.
    /// A persistent match's checkpoint from another build, or of other sizes, is migrated.
    std::optional<Problem> restore(Bytes saved);

    /// A sentence for each thing that `restore` changed. None if it did not migrate.
    const std::vector<std::string>& migration_notes() const { return migration_notes_; }
    bool was_migrated() const { return was_migrated_; }

    /// As `restore`, from a recording of another match. Its players' seats are held for their
    /// names.
    std::optional<Problem> fork(const RecordedCheckpoint& from);
    bool is_restored() const { return is_restored_; }

    // The parts.
    const MatchPlan& plan() const { return context_.plan; }
    const Map& map() const { return context_.map(); }
    const Simulation& simulation() const { return context_.simulation; }
    const World& world() const { return context_.world(); }
    TickScheduler& scheduler() { return scheduler_; }
    const TickScheduler& scheduler() const { return scheduler_; }
    Seats& seats() { return seats_; }
    const Seats& seats() const { return seats_; }
    const Roster& roster() const { return seats_.roster(); }
    Connections& connections() { return connections_; }
    InputIntake& inputs() { return inputs_; }
    Journeys& journeys() { return journeys_; }
    Journal& journal() { return journal_.journal(); }
    MatchRecorder& recorder() { return recorder_; }
    Spectators* spectators() const { return spectators_.get(); }

private:
    std::vector<std::uint8_t> schema_if_persistent() const;
    std::optional<Problem> restore_parts(ByteReader& in, bool has_schema);
    std::optional<Problem> migrate(Bytes saved);

    void make_bots_if_wanted();
    void run_step();
    void end_if_due(Instant now);
    void stop(Status status);
    bool is_watched() const { return spectators_ && spectators_->is_watched(); }

    // Each part refers only to those before it.
    MatchContext context_;
    TickScheduler scheduler_;
    InputIntake inputs_;
    JournalWriter journal_;
    Seats seats_;
    Journeys journeys_;
    SnapshotSource snapshots_;
    std::unique_ptr<Sync> sync_;
    std::unique_ptr<Spectators> spectators_;
    MatchRecorder recorder_;
    EventRouter events_;
    MatchOutput output_;
    Connections connections_;
    std::unique_ptr<ServerBots> bots_;  ///< Null unless the match is filled with them.
    std::shared_ptr<MatchProfiler> profiler_;

    Status stopped_as_ = Status::ended;  ///< It counts once the match has stopped.
    bool is_restored_ = false;
    bool has_news_ = false;  ///< This tick ran a step, and there is someone to tell.
    SnapshotHeader header_;  ///< Of this tick.
    std::optional<Instant> empty_since_;
    std::optional<Instant> finished_at_;

    /// Encoded once, for every checkpoint. Empty unless the match was made as a persistent one.
    std::vector<std::uint8_t> schema_ = schema_if_persistent();
    bool was_migrated_ = false;
    std::vector<std::string> migration_notes_;
    std::vector<Seat> eliminated_by_migration_;  ///< Their deadlines need the clock of `start`.
};

}  // namespace tactus::detail
