// What the control plane keeps beside each match of its host, and the right to change the match.
#pragma once

#include <atomic>
#include <mutex>

#include <tactus/control/storage/history/records.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {

struct MatchEntry {
    /// For a match that is still the caller's.
    explicit MatchEntry(Match& match)
        : id(match.plan().id),
          epoch(match.plan().epoch),
          map(match.plan().hosted.map),
          is_persistent(match.plan().hosted.settings.empty_timeout == Duration{}),
          recovery_room(match.checkpoint_room(Checkpoint::recovery)),
          move_room(match.checkpoint_room(Checkpoint::move)),
          journal_room(match.journal().capacity()),
          recording_room(match.recorder().room()),
          players_by_seat(map->seats()) {}

    const MatchId id;
    const std::uint32_t epoch;
    const std::shared_ptr<const Map> map;
    const bool is_persistent;
    const std::size_t recovery_room;
    const std::size_t move_room;
    const std::size_t journal_room;

    // As of the last capture.
    std::atomic<int> shard{0};
    std::atomic<int> players{0};
    std::atomic<float> median_loss{0};

    struct SeatedPlayer {
        std::uint64_t serial = 0;  ///< Zero: the seat is free.
        Text<max_player_name_bytes> name;
    };

    /// It guards all that follows.
    std::mutex mutex;

    bool is_over = false;             ///< Here, at least: it has its result, or has gone elsewhere.
    std::optional<NewMatch> opening;  ///< Its row, if the database has yet to be given it.
    std::size_t recording_room;  ///< A copy on another shard is made with the tuning of that time.
    std::vector<SeatedPlayer> players_by_seat;
    Instant edited_map_due;    ///< When it may next be offered to a host whose map differs.
    std::string why_stranded;  ///< Why it could not leave in a drain, as last logged.
    Instant seats_due;         ///< When all of its seat records must be written again.
};

/// While it lasts, nobody else changes, saves or moves the match. A thread has one at a time.
class MatchLock {
public:
    MatchLock() = default;

    /// Waits for the match. It is empty if that is over by then.
    explicit MatchLock(std::shared_ptr<MatchEntry> entry)
        : entry_(std::move(entry)), lock_(entry_->mutex) {}

    /// Does not wait, and is empty if the match is held.
    MatchLock(std::shared_ptr<MatchEntry> entry, std::try_to_lock_t tag)
        : entry_(std::move(entry)), lock_(entry_->mutex, tag) {}

    MatchLock(MatchLock&&) = default;
    MatchLock& operator=(MatchLock&&) = delete;

    explicit operator bool() const { return lock_ && !entry_->is_over; }
    MatchEntry& operator*() const { return *entry_; }
    MatchEntry* operator->() const { return entry_.get(); }

private:
    std::shared_ptr<MatchEntry> entry_;
    std::unique_lock<std::mutex> lock_;
};

}  // namespace tactus::detail
