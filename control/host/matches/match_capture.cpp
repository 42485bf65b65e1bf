#include <tactus/control/host/matches/match_capture.hpp>

namespace tactus::detail {

MatchCapture::Buffer& MatchCapture::Buffer::operator=(const Buffer& other) {
    if (this != &other) {
        reserve(other.size_, 0);
        std::ranges::copy(other.used(), room().begin());
        size_ = other.size_;
    }
    return *this;
}

MatchCapture::Buffer& MatchCapture::Buffer::operator=(Buffer&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(capacity_, other.capacity_);
    std::swap(resident_, other.resident_);
    std::swap(size_, other.size_);
    return *this;
}

void MatchCapture::Buffer::reserve(std::size_t bytes, std::size_t expected) {
    size_ = 0;
    if (bytes > capacity_) {
        bytes_ = std::make_unique_for_overwrite<std::uint8_t[]>(bytes);
        capacity_ = bytes;
        resident_ = 0;
    }
    if (const std::size_t wanted = std::min(expected, bytes); wanted > resident_) {
        std::ranges::fill(room().subspan(resident_, wanted - resident_), 0);
        resident_ = wanted;
    }
}

void MatchCapture::prepare(const MatchEntry& entry, std::optional<Checkpoint> kind,
                           Occasion occasion) {
    kind_ = kind;
    occasion_ = occasion;
    is_taken_ = false;
    // The shard writes these, and must not wait for their pages.
    const std::size_t expected = entry.largest_capture * 5 / 4 + (64 << 10);
    const std::size_t state_room = kind == Checkpoint::move ? entry.move_room : entry.recovery_room;
    state_.reserve(kind ? state_room : 0, expected);
    journal_.reserve(entry.journal_room, expected);
    recording_.reserve(entry.recording_room, expected);
    losses_.clear();
    losses_.reserve(entry.players_by_seat.size());
    changes_.clear();
    changes_.reserve(entry.players_by_seat.size());
}

void MatchCapture::take(Match& match, const MatchEntry& entry, Instant now) {
    is_taken_ = true;
    step_ = match.world().step();
    status_ = match.status();
    open_seats_ = open_seats_of(match);
    if (status_ == Match::Status::ended) {
        occasion_ = Occasion::any;  // No round follows.
    } else if (kind_) {
        state_.use(match.save(*kind_, state_.room(), now));
    }
    if (has_journal()) {
        std::ranges::copy(match.journal().bytes(), journal_.room().begin());
        journal_.use(match.journal().bytes().size());
        journal_sequence_ = match.journal().sequence();
        match.journal().clear();
    }
    if (occasion_ == Occasion::any) {
        recording_.use(match.recorder().take(recording_.room()));
    }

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
