// What the control plane keeps for each match of its host, and the lock that gives the right to
// change the match.
#pragma once

#include <atomic>
#include <mutex>

#include <tactus/control/storage/checkpoints/instruction_keys.hpp>
#include <tactus/control/storage/checkpoints/match_options.hpp>
#include <tactus/control/storage/history/records.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {

/// Where a match is in its life on this host. Only MatchRegistry changes it.
///
///     starting -> running <-> frozen -> moving -> running
///
/// From running, frozen or moving it may become `ending`, and from any state `gone`.
enum class HostedState : std::uint8_t {
    starting,  ///< Being made or restored. No shard runs it yet.
    running,
    frozen,  ///< Stopped on its shard, so that no play follows its checkpoint.
    moving,  ///< Frozen, and on offer to another shard or host.
    ending,  ///< Its result is on the way to the database, and its shard is telling the players.
    gone,    ///< It is no longer in the registry: it is over, has left, or never started.
};

class MatchPages;

/// The seats that a join may take.
inline int open_seats_of(const Match& match) {
    return match.is_joinable() ? match.roster().size() - match.roster().taken() : 0;
}

struct MatchEntry {
    static constexpr int no_shard = -1;

    explicit MatchEntry(MatchId match) : id(match) {}

    /// Fills in what follows `id`, once, before the match is given a shard.
    void describe(Match& match) {
        epoch = match.plan().epoch;
        map = match.plan().hosted.map;
        is_persistent = match.plan().hosted.settings.is_persistent();
        recovery_room = match.checkpoint_room(Checkpoint::recovery);
        move_room = match.checkpoint_room(Checkpoint::move);
        journal_room = match.journal().capacity();
        recording_room = match.recorder().room();
        players_by_seat.resize(map->seats());
    }

    const MatchId id;
    std::uint32_t epoch = 0;
    std::shared_ptr<const Map> map;
    bool is_persistent = false;
    std::size_t recovery_room = 0;
    std::size_t move_room = 0;
    std::size_t journal_room = 0;

    // MatchStarter fills these in before `describe`.
    std::shared_ptr<const MatchOptions> options = std::make_shared<MatchOptions>();
    std::uint64_t map_hash = 0;  ///< Of the map as its file has it, without the match's own rules.

    // The registry writes these, for a thread that has the lock. Any thread may read them.
    std::atomic<HostedState> state{HostedState::starting};
    std::atomic<int> shard{no_shard};

    // As of the last capture.
    std::atomic<int> players{0};
    std::atomic<float> median_loss{0};
    std::atomic<int> open_seats{0};

    /// What Redis was last told of `open_seats`. Negative once that may be wrong.
    std::atomic<int> published_seats{-1};

    /// Another host has the match or may have it, so the API must ask the database how it stands.
    std::atomic<bool> is_unlisted{false};

    /// A checkpoint round found it locked, so the next capture must empty it in the round's place.
    std::atomic<bool> has_missed_round{false};

    struct SeatedPlayer {
        std::uint64_t serial = 0;  ///< Zero: the seat is free.
        Text<max_player_name_bytes> name;
    };

    /// Taken through MatchLock. It guards all that follows.
    std::mutex mutex;
    std::optional<NewMatch>
        unwritten_row;  ///< The match's row, if the database has yet to be given it.
    std::size_t recording_room =
        0;  ///< It can grow: a copy on another shard has the latest tuning.
    std::size_t largest_capture = 0;  ///< Of any one part: state, journal or recording.
    std::vector<SeatedPlayer> players_by_seat;
    std::weak_ptr<MatchPages> pages;
    Instant copy_due;  ///< When a persistent world's next periodic copy is.
    /// Something has happened that the outside may act on only once a durable copy has it.
    bool has_uncopied_effects = false;
    Instant seats_due;  ///< When all of its seat records must be written to Redis again.
    std::uint64_t redis_losses = 0;  ///< HostStatus' count, as of when they last were.
    InstructionKeys instruction_keys;
    Instant
        other_version_due;  ///< When it may next be offered to a host whose map or build differs.
    std::string why_stranded;  ///< Why it could not leave in a drain, as last logged.
};

/// While it lasts, no other thread changes, saves or moves the match. It is false if the match is
/// ending or gone. A thread that waits for one must have no other.
class MatchLock {
public:
    MatchLock() = default;

    explicit MatchLock(std::shared_ptr<MatchEntry> entry)
        : entry_(std::move(entry)), lock_(entry_->mutex) {}

    /// Does not wait, and is also false if another thread has the lock.
    MatchLock(std::shared_ptr<MatchEntry> entry, std::try_to_lock_t tag)
        : entry_(std::move(entry)), lock_(entry_->mutex, tag) {}

    MatchLock(MatchLock&&) = default;
    MatchLock& operator=(MatchLock&&) = delete;

    explicit operator bool() const { return lock_ && entry_->state < HostedState::ending; }
    MatchEntry& operator*() const { return *entry_; }
    MatchEntry* operator->() const { return entry_.get(); }

private:
    std::shared_ptr<MatchEntry> entry_;
    std::unique_lock<std::mutex> lock_;
};

}  // namespace tactus::detail
