// What a match does with a player's packet: check all of it, and only then act on any of it.
#include <tactus/core/cpu_features.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {

void Match::prefetch_player(Seat seat) const {
    players_[seat.index].prefetch_head();
    session(seat).connection().prefetch_for_open();
}

void Match::prefetch_next_input(Seat seat) {
    const Step expected{static_cast<std::int64_t>(players_[seat.index].steps_heard.end())};
    inputs_.prefetch_entry(expected, seat);
    session(seat).connection().prefetch_send_time();
    session(seat).events().prefetch_waiting();
}

TACTUS_HOT std::optional<DropReason> Match::receive(Seat seat, const OpenedPacket& packet,
                                                    const Address& from, Instant now) {
    Frames frames;
    if (!frames.read(Side::client, packet.frames)) {
        return DropReason::malformed;
    }
    if (is_spectator(seat)) [[unlikely]] {
        return spectators_->receive(*services_, seat, packet, frames, from, now);
    }
    if (frames.desync && !DesyncReport::read(*frames.desync, map(), world().step())) {
        return DropReason::malformed;
    }
    std::optional<InputBatch> batch;
    std::optional<std::uint32_t> fresh;
    if (frames.body) {
        batch = InputBatch::read(map().game().input, *frames.body, world().step());
        if (!batch || session(seat).state() != Session::State::playing) {
            return DropReason::malformed;
        }
        if (fresh = decode_inputs(seat, *batch); !fresh) {
            return DropReason::invalid_input;
        }
    }

    if (session(seat).take(*services_, packet, frames, from, now)) {
        services_->counters.address_changes.add();
        services_->notices.post(notice(Notice::Kind::roamed, seat));
    }
    if (frames.segment) {
        has_commands_[seat.index] = true;
    }
    if (batch) {
        accept_inputs(seat, *batch, *fresh, now);
    }
    if (frames.ready || frames.close || frames.desync || frames.checksum) [[unlikely]] {
        accept_requests(seat, frames, now);
    }
    return {};
}

/// Decodes the inputs that are new and in time into their entries, where they do not count yet.
/// Bit n of the result is set for the nth of the batch. None if one is out of range.
std::optional<std::uint32_t> Match::decode_inputs(Seat seat, const InputBatch& batch) {
    std::uint32_t fresh = 0;
    const std::uint64_t unheard = players_[seat.index].steps_heard.fresh_up_to(batch.newest.number);
    for (const int age : SetBits{unheard & low_mask(batch.count)}) {
        const Step step = batch.newest - age;
        if (!inputs_.has_room_for(step, world().step())) {
            continue;
        }
        InputBuffer::Entry& entry = inputs_.entry(step, seat);
        inputs_.mark(step, seat, false);
        View view;
        if (!decode_input(map().game().input, step, batch.at(age), entry.input(), view)) {
            return {};
        }
        entry.set_view(step, view);
        fresh |= 1U << age;
    }
    return fresh;
}

void Match::accept_inputs(Seat seat, const InputBatch& batch, std::uint32_t fresh, Instant now) {
    Player& player = players_[seat.index];
    const Connection& connection = player.session.connection();
    // A client that has had no snapshot for a while is looking at an old one, and says so by
    // acknowledging nothing new.
    const Duration stale = std::max(now - connection.acknowledged_at() - interval(), Duration{});
    player.judge.observe(connection.latest_round_trip() + stale, now);

    const StepRate rate = map().rate();
    const RewindContext context{settings().rewind, rate, std::max(governor_.eased(), rate.length()),
                                replication_.step()};
    const Duration arrival = clock_.time_at(now);
    PlayCounters& counters = services_->counters;
    for (const int age : SetBits{fresh}) {
        const Step step = batch.newest - age;
        InputBuffer::Entry& entry = inputs_.entry(step, seat);
        const bool is_press = map().game().input.has_press(entry.input());
        View view = entry.view(step);
        const ViewValidator::Verdict verdict =
            relay_ ? ViewValidator::Verdict::fair
                   : player.judge.judge(context, step, arrival - rate.length(age), is_press, view);
        entry.set_view(step, view);
        if (is_press && verdict != ViewValidator::Verdict::fair) {
            (view.rejected ? counters.rewinds_rejected : counters.rewinds_clamped).add();
        }
        inputs_.mark(step, seat, true);
        player.steps_heard.add(step.number);
        counters.inputs.add();
        if (observer_ != nullptr) {
            observer_->input_arrived(seat, step, rate.time_of(step) - arrival);
        }
    }
    if (player.judge.is_flagged() && !roster_[seat].flagged) {
        roster_.flag(seat);
        counters.players_flagged.add();
        note({.kind = JournalEntry::Kind::flagged,
              .actor = seat,
              .actor_name = roster_[seat].player.name.view()});
        services_->notices.post(notice(Notice::Kind::flagged, seat));
    }
}

[[gnu::noinline]] void Match::accept_requests(Seat seat, const Frames& frames, Instant now) {
    if (frames.close) {
        release(seat, DisconnectReason::left, now);
        return;
    }
    if (frames.ready && session(seat).state() == Session::State::loading) {
        session(seat).start_playing();
        roster_.start_playing(seat, next_step(now));
    }
    if (relay_ && frames.checksum && relay_->repair_if_wrong(seat, *frames.checksum, now)) {
        report_desync(seat, {});
    }
    const auto desync = frames.desync && !relay_
                            ? DesyncReport::read(*frames.desync, map(), world().step())
                            : std::nullopt;
    if (const auto found = desync ? replication_.resynchronise(seat, *desync) : std::nullopt) {
        report_desync(seat, *found);
    }
}

void Match::report_desync(Seat seat, const Desync& desync) {
    services_->counters.desyncs.add();
    Notice told = notice(Notice::Kind::desync, seat);
    told.desync = desync;
    services_->notices.post(told);
}

}  // namespace tactus::detail
