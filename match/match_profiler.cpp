#include <utility>

#include <tactus/match/match_profiler.hpp>

namespace tactus::detail {
namespace {

constexpr Duration request_interval = 250ms;

/// Fewer in a large match, so that the shard can copy them all at once. Past it, the rarest go.
std::size_t rows_for_each_seat(const Map& map) {
    return std::clamp(8192 / map.seats(), 16, 128);
}

}  // namespace

ProfileResults::ProfileResults(const Map& map)
    : tallies(map.game()),
      mispredictions(map.seats() * rows_for_each_seat(map)),
      has_reported(map.seats()) {}

NetcodeProfile ProfileResults::describe() const {
    NetcodeProfile profile{.seconds = to_seconds(length), .player_seconds = to_seconds(played)};
    tallies.describe(profile);
    std::vector<SeatMisprediction> used;
    std::ranges::copy_if(mispredictions, std::back_inserter(used),
                         [](const SeatMisprediction& kept) { return kept.row.count > 0; });
    describe_mispredictions(*tallies.game, used, profile);
    return profile;
}

int ProfileResults::players_reporting() const {
    return static_cast<int>(std::ranges::count(has_reported, 1));
}

MatchProfiler::MatchProfiler(std::shared_ptr<const Map> map, const Plan& plan)
    : map_(std::move(map)), plan_(plan), results_(*map_) {
    taps_.reserve(map_->seats());
    for (int index = 0; index < map_->seats(); ++index) {
        taps_.emplace_back(*this, seat_at(index));
    }
}

void MatchProfiler::attach(std::span<Session> sessions, SyncModel model, Instant now) {
    has_snapshots_ = !is_input_only(model);
    ticked_at_ = now;
    for (std::size_t index = 0; index < sessions.size(); ++index) {
        sessions[index].set_tap(&taps_[index]);
    }
}

bool MatchProfiler::tick(std::span<Session> sessions, MatchServices& services, Instant now) {
    const Duration elapsed = now - std::exchange(ticked_at_, now);
    const bool asks = plan_.request && now >= next_request_;
    next_request_ = asks ? now + request_interval : next_request_;
    results_.length += elapsed;
    for (Session& session : sessions) {
        if (session.state() == Session::State::playing) {
            results_.played += elapsed;
            if (asks) {
                session.send_if_room(services, {.profile = plan_.request}, now);
            }
        }
    }
    return results_.length < plan_.length;
}

void MatchProfiler::SeatTap::sent(Bytes frames) {
    meter_.add_down(frames, profiler_.has_snapshots_ ? profiler_.map_.get() : nullptr);
}

void MatchProfiler::SeatTap::sent_in_pieces(Bytes frames) {
    meter_.add_joined_pieces(frames, *profiler_.map_);
}

void MatchProfiler::SeatTap::received(Bytes frames) {
    meter_.add_up(frames);
    if (Frames read; read.read(Side::client, frames)) {
        if (const std::optional<Bytes> report = AddedFrames::read(read).mispredictions) {
            profiler_.take_report(seat_, *report);
        }
    }
}

void MatchProfiler::take_report(Seat seat, Bytes report) {
    ByteReader in(report);
    if (in.u32() != plan_.request || !in.ok()) {
        return;
    }
    results_.has_reported[seat.index] = 1;
    while (!in.at_end()) {
        if (const std::optional<MispredictionRow> row = MispredictionRow::read(in, *map_)) {
            keep(seat, *row);
        }
    }
}

void MatchProfiler::keep(Seat seat, const MispredictionRow& row) {
    const std::size_t share = rows_for_each_seat(*map_);
    const std::span rows = std::span(results_.mispredictions).subspan(seat.index * share, share);
    const auto worth = [](const SeatMisprediction& kept) {
        return std::pair(kept.row.is_predicted, kept.row.count);
    };
    // A client that has started again counts from zero, and its rows have later first steps.
    auto place = std::ranges::find_if(rows, [&](const SeatMisprediction& kept) {
        return kept.row.count > 0 && kept.row.slot == row.slot && kept.row.field == row.field &&
               kept.row.first_step == row.first_step;
    });
    if (place == rows.end()) {
        place = std::ranges::min_element(rows, {}, worth);
    }
    if (const SeatMisprediction told{seat, row}; worth(told) >= worth(*place)) {
        *place = told;
    }
}

}  // namespace tactus::detail
