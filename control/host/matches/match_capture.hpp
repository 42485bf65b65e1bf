// A copy of a match at one moment, taken on its shard into memory that was made ready off it.
#pragma once

#include <tactus/control/host/matches/match_entry.hpp>

namespace tactus::detail {

/// One capture may be used again and again, and keeps its memory.
class MatchCapture {
public:
    /// With no `kind`, only the journal, the recording and the seats are taken.
    void prepare(const MatchEntry& entry, std::optional<Checkpoint> kind);

    /// On the match's shard, or once it has retired. It empties the match's journal and recording
    /// buffer.
    void take(Match& match, const MatchEntry& entry, Instant now);

    bool is_taken() const { return is_taken_; }
    std::optional<Checkpoint> kind() const { return kind_; }
    Bytes state() const { return Bytes(state_).first(state_size_); }
    Bytes journal() const { return Bytes(journal_).first(journal_size_); }
    Bytes recording() const { return Bytes(recording_).first(recording_size_); }
    Step step() const { return step_; }
    std::uint64_t journal_sequence() const { return journal_sequence_; }
    Match::Status status() const { return status_; }
    int players() const { return static_cast<int>(losses_.size()); }
    float median_loss();

    /// The seats that have changed hands since the entry was last brought up to date.
    std::span<const std::pair<Seat, MatchEntry::SeatedPlayer>> changes() const { return changes_; }

private:
    std::optional<Checkpoint> kind_;
    bool is_taken_ = false;
    std::vector<std::uint8_t> state_;
    std::size_t state_size_ = 0;
    std::vector<std::uint8_t> journal_;
    std::size_t journal_size_ = 0;
    std::uint64_t journal_sequence_ = 0;
    std::vector<std::uint8_t> recording_;
    std::size_t recording_size_ = 0;
    Step step_;
    Match::Status status_ = Match::Status::lobby;
    std::vector<float> losses_;  ///< Of each connected player.
    std::vector<std::pair<Seat, MatchEntry::SeatedPlayer>> changes_;
};

}  // namespace tactus::detail
