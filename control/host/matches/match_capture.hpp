// A copy of a match at one moment, taken on its shard into memory that was made ready off it.
#pragma once

#include <tactus/control/host/matches/match_entry.hpp>

namespace tactus::detail {

/// One capture may be used again and again, and keeps its memory.
class MatchCapture {
public:
    /// Why it is taken. One after a `change` leaves the recording for the next round, and the
    /// journal too unless there is a checkpoint.
    enum class Occasion : std::uint8_t { any, change };

    /// With no `kind`, only the journal, the recording and the seats are taken.
    void prepare(const MatchEntry& entry, std::optional<Checkpoint> kind,
                 Occasion occasion = Occasion::any);

    /// On the match's shard, or once it has retired. It empties the match's journal and recording
    /// buffer.
    void take(Match& match, const MatchEntry& entry, Instant now);

    bool is_taken() const { return is_taken_; }
    std::optional<Checkpoint> kind() const { return kind_; }
    bool has_journal() const { return kind_ || occasion_ == Occasion::any; }
    Bytes state() const { return state_.used(); }
    Bytes journal() const { return journal_.used(); }
    Bytes recording() const { return recording_.used(); }
    std::size_t largest_part() const {
        return std::max({state().size(), journal().size(), recording().size()});
    }
    Step step() const { return step_; }
    std::uint64_t journal_sequence() const { return journal_sequence_; }
    Match::Status status() const { return status_; }
    int players() const { return static_cast<int>(losses_.size()); }
    int open_seats() const { return open_seats_; }
    float median_loss();

    /// The seats that have changed hands since the entry was last brought up to date.
    std::span<const std::pair<Seat, MatchEntry::SeatedPlayer>> changes() const { return changes_; }

private:
    /// Its room is for the worst case, and takes memory only as far as it has been written.
    class Buffer {
    public:
        Buffer() = default;
        Buffer(const Buffer& other) { *this = other; }
        Buffer& operator=(const Buffer& other);
        Buffer(Buffer&& other) noexcept { *this = std::move(other); }
        Buffer& operator=(Buffer&& other) noexcept;

        /// Empties it, and brings in the pages of as much as is `expected` to be written.
        void reserve(std::size_t bytes, std::size_t expected);
        MutableBytes room() const { return {bytes_.get(), capacity_}; }
        void use(std::size_t size) { size_ = size; }
        Bytes used() const { return room().first(size_); }

    private:
        std::unique_ptr<std::uint8_t[]> bytes_;
        std::size_t capacity_ = 0;
        std::size_t resident_ = 0;
        std::size_t size_ = 0;
    };

    std::optional<Checkpoint> kind_;
    Occasion occasion_ = Occasion::any;
    bool is_taken_ = false;
    Buffer state_;
    Buffer journal_;
    std::uint64_t journal_sequence_ = 0;
    Buffer recording_;
    Step step_;
    Match::Status status_ = Match::Status::lobby;
    int open_seats_ = 0;
    std::vector<float> losses_;  ///< Of each connected player.
    std::vector<std::pair<Seat, MatchEntry::SeatedPlayer>> changes_;
};

}  // namespace tactus::detail
