#include <tactus/match/spectators/spectators.hpp>

namespace tactus::detail {
namespace {

/// After the last tick is let out: for it to arrive, and for the client's picture to reach it.
constexpr Duration closing_time = 1s;

}  // namespace

Spectators::Spectators(const HostedMap& hosted)
    : map_(hosted.map),
      download_(hosted.download()),
      limits_(hosted.settings.connection),
      delay_(hosted.settings.spectators.delay),
      feed_(*map_, hosted.settings.spectators),
      places_(hosted.settings.spectators.most) {}

Seat Spectators::reserve(std::uint64_t serial, Instant now) {
    const auto place = std::ranges::find(places_, false, &Place::is_taken);
    if (place == places_.end()) {
        return {};
    }
    place->serial = serial;
    place->is_taken = true;
    place->deadline = now + limits_.ticket_lifetime;
    ++taken_;
    return seat_at(first_spectator + (place - places_.begin()));
}

std::optional<DisconnectReason> Spectators::refusal(const SeatGrant& grant) const {
    const Place* place = has(grant.seat) ? &places_[grant.seat.index - first_spectator] : nullptr;
    if (place == nullptr || place->serial != grant.serial) {
        return DisconnectReason::seat_lost;
    }
    return place->is_taken ? std::nullopt : std::optional(place->ended_by);
}

int Spectators::connected() const {
    return static_cast<int>(
        std::ranges::count_if(places_, [](const Place& place) { return place.session.is_open(); }));
}

void Spectators::connect(MatchServices& services, Seat place, const Connection& connection,
                         const Address& address, Instant now) {
    hold(services, at(place), DisconnectReason::replaced, now);
    at(place).session.open(connection, address, download_, false);
    at(place).feed.stop();
    may_have_sessions_ = true;
    services.counters.spectators_connected.add();
}

void Spectators::hold(MatchServices& services, Place& place, DisconnectReason reason, Instant now) {
    if (place.session.is_open()) {
        place.session.close(services, {reason}, now);
    }
    place.deadline = now + limits_.seat_hold;
}

void Spectators::vacate(Place& place, DisconnectReason reason) {
    place.is_taken = false;
    place.ended_by = reason;
    if (--taken_ == 0) {
        feed_.forget();
    }
}

std::optional<DropReason> Spectators::receive(MatchServices& services, Seat place,
                                              const OpenedPacket& packet, const Frames& frames,
                                              const Address& from, Instant now) {
    if (frames.body || frames.segment || frames.desync || frames.checksum) {
        return DropReason::malformed;
    }
    Session& link = session(place);
    link.take(services, packet, frames, from, now);
    if (frames.close) {
        hold(services, at(place), DisconnectReason::left, now);
        vacate(at(place), DisconnectReason::left);
    } else if (frames.ready && link.state() == Session::State::loading) {
        link.start_playing();
    }
    return {};
}

void Spectators::capture(MatchServices& services, const SnapshotRing& ring,
                         const SnapshotHeader& header, Instant now) {
    services.counters.spectator_bytes_encoded.add(
        feed_.capture(services.writer, ring, header, now));
}

void Spectators::send(MatchServices& services, Duration interval, Instant now) {
    if (!std::exchange(may_have_sessions_, false) && !is_watched()) {
        return;
    }
    feed_.release(now);
    if (closes_at_ && now >= *closes_at_) {
        close(services, {DisconnectReason::match_ended}, now);
    }
    for (Place& place : places_) {
        if (place.session.state() != Session::State::closed) {
            may_have_sessions_ = true;
            serve(services, place, interval, now);
        }
        if (place.is_taken && !place.session.is_open() && now >= place.deadline) {
            vacate(place, DisconnectReason::ticket_expired);
        }
    }
}

void Spectators::serve(MatchServices& services, Place& place, Duration interval, Instant now) {
    Session& link = place.session;
    const FeedTick tick = feed_.feed_tick();
    link.begin_tick(interval, now);
    if (const auto fault = link.is_open() ? link.age(interval, limits_.timeout) : std::nullopt) {
        hold(services, place, *fault, now);
    } else if (link.state() != Session::State::playing || !feed_.join_offset()) {
        link.send_housekeeping(services, limits_, interval, now);
    } else if (place.feed.is_lost(tick.log)) {
        hold(services, place, DisconnectReason::backlog, now);
    } else {
        if (!place.feed.is_started()) {
            place.feed.start({}, *feed_.join_offset());
        }
        link.send_feed(services, limits_, tick, place.feed, now);
    }
}

void Spectators::play_out(Instant now) {
    closes_at_ = now + (connected() > 0 ? delay_ + closing_time : Duration{});
}

void Spectators::close(MatchServices& services, const CloseMessage& close_message, Instant now) {
    closes_at_.reset();
    for (Place& place : places_) {
        if (place.session.is_open()) {
            place.session.close(services, close_message, now);
        }
        if (place.is_taken) {
            vacate(place, close_message.reason);
        }
    }
}

bool Spectators::is_over() const {
    return !is_watched() && std::ranges::all_of(places_, [](const Place& place) {
        return place.session.state() == Session::State::closed;
    });
}

void Spectators::save(ByteWriter& out) const {
    out.u16(taken_);
    for (std::size_t index = 0; index < places_.size(); ++index) {
        if (places_[index].is_taken) {
            out.u16(index);
            out.u64(places_[index].serial);
        }
    }
}

void Spectators::restore(ByteReader& in) {
    for (int left = in.u16(); left > 0 && in.ok(); --left) {
        const std::size_t index = in.u16();
        const std::uint64_t serial = in.u64();
        // This host's map may have fewer places.
        if (index < places_.size() && !std::exchange(places_[index].is_taken, true)) {
            places_[index].serial = serial;
            ++taken_;
        }
    }
}

void Spectators::restart_deadlines(Instant now) {
    for (Place& place : places_) {
        place.deadline = now + std::max(limits_.seat_hold, limits_.ticket_lifetime);
    }
}

}  // namespace tactus::detail
