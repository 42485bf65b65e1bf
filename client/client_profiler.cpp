#include <utility>

#include <tactus/client/client_profiler.hpp>

namespace tactus::detail {
namespace {

/// A server repeats its request four times a second, for as long as it wants to hear.
constexpr Duration request_lifetime = 3s;

}  // namespace

NetcodeProfile ClientProfiler::describe(Seat seat) const {
    NetcodeProfile profile;
    if (own_) {
        profile.seconds = to_seconds(own_->length);
        profile.player_seconds = to_seconds(own_->played);
        own_->tallies.describe(profile);
        std::vector<SeatMisprediction> rows;
        own_->log->append_to(rows, seat);
        describe_mispredictions(*own_->tallies.game, rows, profile);
    }
    return profile;
}

void ClientProfiler::take_request(std::uint32_t number, Instant now) {
    if (!request_ || request_->number != number) {
        request_ = std::make_unique<Request>();
        request_->number = number;
    }
    request_->heard_at = now;
    request_->is_unanswered = true;
}

void ClientProfiler::write_report(ByteWriter& out) {
    out.u32(request_->number);
    request_->log.write_report(out);
    request_->is_unanswered = false;
}

void ClientProfiler::update(Instant now, bool is_playing) {
    if (own_) {
        const Duration elapsed = now - std::exchange(own_->updated_at, now).value_or(now);
        own_->length += elapsed;
        own_->played += is_playing ? elapsed : Duration{};
    }
    if (request_ && now - request_->heard_at > request_lifetime) {
        request_.reset();
    }
}

MispredictionLogs ClientProfiler::logs() {
    std::size_t count = 0;
    if (own_) {
        logs_[count++] = own_->log.get();
    }
    if (request_) {
        logs_[count++] = &request_->log;
    }
    return std::span(logs_).first(count);
}

}  // namespace tactus::detail
