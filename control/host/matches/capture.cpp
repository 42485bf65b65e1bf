#include <tactus/control/host/matches/capture.hpp>

namespace tactus::detail {

void Capture::prepare(const Custody& custody, std::optional<Checkpoint> kind) {
    kind_ = kind;
    is_taken_ = false;
    if (kind) {
        const std::size_t room =
            kind == Checkpoint::move ? custody.move_room : custody.recovery_room;
        state_.resize(std::max(state_.size(), room));
    }
    journal_.resize(std::max(journal_.size(), custody.journal_room));
    reel_.resize(std::max(reel_.size(), custody.reel_room));
    losses_.clear();
    losses_.reserve(custody.occupants.size());
    changes_.clear();
    changes_.reserve(custody.occupants.size());
}

void Capture::take(Match& match, const Custody& custody, Instant now) {
    is_taken_ = true;
    step_ = match.world().step();
    status_ = match.status();
    const bool saves = kind_ && status_ != Match::Status::ended;
    state_size_ = saves ? match.save(*kind_, state_, now) : 0;
    journal_size_ = match.journal().bytes().size();
    std::ranges::copy(match.journal().bytes(), journal_.begin());
    match.journal().clear();
    reel_size_ = match.take_reel(reel_);

    for (int index = 0; index < match.roster().size(); ++index) {
        const Seat seat = seat_at(index);
        const Tenant& tenant = match.roster()[seat];
        const std::uint64_t serial = tenant.is_here() ? tenant.serial : 0;
        if (serial != custody.occupants[index].serial) {
            changes_.push_back({seat, {serial, tenant.player.name}});
        }
        if (tenant.status == Tenant::Status::connected) {
            losses_.push_back(match.session(seat).connection().loss());
        }
    }
}

float Capture::median_loss() {
    if (losses_.empty()) {
        return 0;
    }
    const auto middle = losses_.begin() + (std::ssize(losses_) - 1) / 2;
    std::ranges::nth_element(losses_, middle);
    return *middle;
}

}  // namespace tactus::detail
