#include <tactus/control/host/matches/match_capture.hpp>

namespace tactus::detail {

void MatchCapture::prepare(const MatchEntry& entry, std::optional<Checkpoint> kind) {
    kind_ = kind;
    is_taken_ = false;
    if (kind) {
        const std::size_t room = kind == Checkpoint::move ? entry.move_room : entry.recovery_room;
        state_.resize(std::max(state_.size(), room));
    }
    journal_.resize(std::max(journal_.size(), entry.journal_room));
    recording_.resize(std::max(recording_.size(), entry.recording_room));
    losses_.clear();
    losses_.reserve(entry.players_by_seat.size());
    changes_.clear();
    changes_.reserve(entry.players_by_seat.size());
}

void MatchCapture::take(Match& match, const MatchEntry& entry, Instant now) {
    is_taken_ = true;
    step_ = match.world().step();
    status_ = match.status();
    const bool saves = kind_ && status_ != Match::Status::ended;
    state_size_ = saves ? match.save(*kind_, state_, now) : 0;
    journal_size_ = match.journal().bytes().size();
    std::ranges::copy(match.journal().bytes(), journal_.begin());
    journal_sequence_ = match.journal().sequence();
    match.journal().clear();
    recording_size_ = match.recorder().take(recording_);

    for (int index = 0; index < match.roster().size(); ++index) {
        const Seat seat = seat_at(index);
        const Occupant& occupant = match.roster()[seat];
        const std::uint64_t serial = occupant.is_here() ? occupant.serial : 0;
        if (serial != entry.players_by_seat[index].serial) {
            changes_.push_back({seat, {serial, occupant.player.name}});
        }
        if (occupant.status == Occupant::Status::connected) {
            losses_.push_back(match.seats().session(seat).connection().loss());
        }
    }
}

float MatchCapture::median_loss() {
    if (losses_.empty()) {
        return 0;
    }
    const auto middle = losses_.begin() + (std::ssize(losses_) - 1) / 2;
    std::ranges::nth_element(losses_, middle);
    return *middle;
}

}  // namespace tactus::detail
