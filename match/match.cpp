// A match's seats and its ticks. What it does with packets is in match_receive.cpp, and with what
// its game gives out, in match_outlet.cpp.
#include <utility>

#include <tactus/core/cpu_features.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {
namespace {

/// How long a finished match runs on, so that its last events reach everyone.
constexpr Duration last_words = 2s;

/// A player whose controls have moved within this long is active.
constexpr Duration active_for = 3s;

/// How far ahead of the coming tick an input may be. It covers a client whose ping has just fallen.
constexpr Duration earliest_input = 400ms;

}  // namespace

Match::Match(MatchPlan plan)
    : plan_(std::move(plan)),
      governor_(settings().tick),
      // Twice what an honest client sends, with room for two seconds' worth that come at once.
      packet_rate_(
          Rate::per_second(2 * map().rate().per_second + 60, 2 * map().rate().per_second + 60)),
      clock_(map().rate(), settings().tick.max_catch_up),
      roster_(map().seats()),
      has_commands_(map().seats()),
      active_at_(map().seats()),
      event_copy_(largest_struct(map().game().events)),
      inputs_(map(), settings().tick.max + earliest_input),
      step_input_(map()),
      simulation_(map(), {plan_.uptime.step(map().rate()), {plan_.seed}, plan_.endless}),
      replication_(plan_),
      journal_(map(), plan_.keeps_journal),
      recorder_(plan_, simulation_),
      relay_(is_input_only(settings().sync.model) ? std::make_unique<InputSync>(simulation_)
                                                  : nullptr) {
    const GameType& game = map().game();
    outcome_.reserve(game.outcome.max_bytes());
    instructions_.reserve(game.instructions.empty() ? 0 : max_waiting_instruction_bytes);
    players_.reserve(map().seats());
    for (int index = 0; index < map().seats(); ++index) {
        players_.push_back({PacketWindow{}, ViewValidator{},
                            Session(settings().connection.event_buffer_bytes,
                                    max_type_index_bytes + longest_of(game.commands))});
    }
}

void Match::start(MatchServices& services, Instant first_tick) {
    services_ = &services;
    clock_.start(world().step(), first_tick);
    if (is_restored_) {
        // Its players are waiting, so its first tick already has steps to run.
        clock_.skip_ahead(interval());
        take_up(first_tick);
    }
    recorder_.open(services.counters, simulation_, roster_);
}

void Match::retune(const MatchSettings& settings) {
    const Duration longest = std::max(map().rate().length(inputs_.steps()) - earliest_input,
                                      plan_.hosted.settings.tick.max);
    const MatchSettings before = std::exchange(plan_.hosted.settings, settings);
    plan_.hosted.settings.sync = before.sync;
    if (relay_) {
        // What is lost is sent again at the size that it had.
        plan_.hosted.settings.connection.snapshot_bytes = before.connection.snapshot_bytes;
    }
    TickSettings& tick = plan_.hosted.settings.tick;
    for (Duration* bound : {&tick.min, &tick.interval, &tick.max}) {
        *bound = std::clamp<Duration>(*bound, replication_.shortest_tick(),
                                      std::chrono::floor<std::chrono::milliseconds>(longest));
    }
    clock_.set_max_catch_up(tick.max_catch_up);
    replication_.interest().retune(settings.interest);
}

void Match::govern(Instant now) {
    Governor::Signals signals{.players = players_connected_,
                              .in_combat = world().step() < world().header().combat_until,
                              .cost = cost_,
                              .pressure = services_->pressure};
    if (players_connected_ > 0 && settings().tick.min != settings().tick.max) {
        const Step recently = world().step() - map().rate().step_at(active_for).number;
        signals.active_players = static_cast<int>(
            std::ranges::count_if(active_at_, [&](Step step) { return step >= recently; }));
    }
    const Duration before = interval();
    governor_.update(settings().tick, signals, now);
    clock_.change_interval(before, interval(), now);
}

Step Match::next_step(Instant now) const {
    return map().rate().step_at(std::max(clock_.time_at(now), Duration{})) + 1;
}

[[gnu::noinline]] Notice Match::notice(Notice::Kind kind, Seat seat) const {
    return {.kind = kind,
            .match = plan_.id,
            .seat = seat,
            .player = roster_[seat].player.name,
            .address = session(seat).address()};
}

std::optional<SeatGrant> Match::reserve(const PlayerInfo& player, std::uint64_t serial,
                                        Instant now) {
    if (status_ >= Status::ended || is_frozen_) {
        return {};
    }
    const Seat seat = roster_.reserve(player, serial, now + settings().connection.ticket_lifetime);
    return seat ? std::optional(SeatGrant{plan_.id, seat, roster_[seat].serial}) : std::nullopt;
}

std::optional<DisconnectReason> Match::refusal(const SeatGrant& grant) const {
    if (is_spectator(grant.seat)) {
        return spectators_ ? spectators_->refusal(grant) : DisconnectReason::seat_lost;
    }
    return roster_.refusal(grant.seat, grant.serial);
}

void Match::admit_spectators(std::unique_ptr<Spectators>& spectators) {
    if (!spectators_) {
        spectators_ = std::move(spectators);
    }
}

std::optional<SeatGrant> Match::reserve_spectator(std::uint64_t serial, Instant now) {
    const bool is_open = spectators_ && status_ < Status::ended && !is_frozen_;
    const Seat place = is_open ? spectators_->reserve(serial, now) : Seat{};
    return place ? std::optional(SeatGrant{plan_.id, place, serial}) : std::nullopt;
}

Welcome Match::welcome(Seat seat, ConnectionId id) const {
    return {.connection = id,
            .epoch = plan_.epoch,
            .seat = seat,
            .step = world().step(),
            .map_hash = map().hash(),
            .map_bytes = static_cast<std::uint32_t>(map().compiled().size()),
            .timeout = settings().connection.timeout,
            .seat_hold = settings().connection.seat_hold,
            .max_input_margin = settings().rewind.max_input_margin,
            .max_extra_delay = settings().rewind.max_extra_delay,
            .streams = is_spectator(seat) ? ConnectionId{} : session(seat).streams(),
            .sync_model = static_cast<std::uint8_t>(settings().sync.model),
            .input_delay = static_cast<std::uint8_t>(settings().sync.input_delay_steps),
            .rollback_window = static_cast<std::uint8_t>(settings().sync.rollback_steps)};
}

void Match::connect(Seat seat, const Connection& connection, const Address& address, Instant now,
                    bool resumes) {
    if (is_spectator(seat)) {
        spectators_->connect(*services_, seat, connection, address, now);
        return;
    }
    if (relay_) {
        relay_->restart(seat);
    }
    Player& player = players_[seat.index];
    if (resumes) {
        player.steps_heard = PacketWindow{};
        player.session.open(connection, address, map().compiled(), true);
        replication_.restart(seat);
        return;
    }
    disconnect(seat, DisconnectReason::replaced, now);
    const bool returning = roster_[seat].has_connected;
    player.steps_heard = PacketWindow{};
    player.judge = returning ? player.judge : ViewValidator{};
    player.session.open(connection, address, map().compiled(), false);
    replication_.restart(seat);
    roster_.connect(seat, next_step(now));
    ++players_connected_;
    status_ = Status::active;
    has_sessions_ = true;
    active_at_[seat.index] = next_step(now);
    if (players_connected_ == 1) {
        govern(now);
        services_->has_rescheduled = true;
    }

    (returning ? services_->counters.reconnections : services_->counters.connections).add();
    services_->notices.post(
        notice(returning ? Notice::Kind::reconnected : Notice::Kind::connected, seat));
    note_session(returning ? JournalEntry::Kind::reconnected : JournalEntry::Kind::joined, seat);
    if (observer_ != nullptr) {
        observer_->connected(seat);
    }
}

[[gnu::noinline]] void Match::disconnect(Seat seat, DisconnectReason reason, Instant now) {
    if (!session(seat).is_in_use()) {
        return;
    }
    note_session(JournalEntry::Kind::disconnected, seat, reason);
    session(seat).close(*services_, {reason}, now);
    --players_connected_;
    services_->counters.disconnects[static_cast<int>(reason)].add();
    Notice told = notice(Notice::Kind::disconnected, seat);
    told.reason = reason;
    services_->notices.post(told);
}

void Match::hold(Seat seat, DisconnectReason reason, Instant now) {
    disconnect(seat, reason, now);
    roster_.hold(seat, now + settings().connection.seat_hold, next_step(now));
}

[[gnu::noinline]] void Match::release(Seat seat, DisconnectReason reason, Instant now) {
    if (roster_[seat].status == Occupant::Status::vacant) {
        return;
    }
    if (roster_[seat].status == Occupant::Status::departed) {
        // Its old tickets go on pointing the way until the seat is taken again.
        roster_.release(seat, DisconnectReason::travelled, next_step(now));
        return;
    }
    if (roster_[seat].status != Occupant::Status::connected) {
        Notice told = notice(Notice::Kind::seat_released, seat);
        told.reason = reason;
        services_->notices.post(told);
    }
    disconnect(seat, reason, now);
    note_session(JournalEntry::Kind::left, seat, reason);
    roster_.release(seat, reason, next_step(now));
}

void Match::end(DisconnectReason reason, Instant now) {
    if (status_ >= Status::ended) {
        return;
    }
    for (int index = 0; index < map().seats(); ++index) {
        release(seat_at(index), reason, now);
    }
    settle_outcome();
    note({.kind = JournalEntry::Kind::ended, .fields = outcome_, .reason = reason});
    close_chain();
    if (spectators_ && reason == DisconnectReason::match_ended) {
        spectators_->play_out(now);
    } else if (spectators_) {
        spectators_->close(*services_, {reason}, now);
    }
    status_ = Status::ended;
    thaw();
}

bool Match::instruct(Bytes encoded) {
    const std::size_t size = instructions_.size();
    if (status_ >= Status::ended || size + 2 + encoded.size() > instructions_.capacity()) {
        return false;
    }
    instructions_.resize(size + 2 + encoded.size());
    ByteWriter out(MutableBytes(instructions_).subspan(size));
    out.u16(encoded.size());
    out.bytes(encoded);
    return true;
}

bool Match::is_over() const {
    return status_ >= Status::ended && (!spectators_ || spectators_->is_over()) &&
           std::ranges::all_of(players_, [](const Player& player) {
               return player.session.state() == Session::State::closed;
           });
}

void Match::simulate(Instant now) {
    const MatchClock::Tick tick = clock_.take_tick(now, interval());
    if (tick.skipped > Duration{}) {
        services_->counters.steps_skipped.add(map().rate().step_at(tick.skipped).number);
        services_->notices.post(
            {.kind = Notice::Kind::stalled, .match = plan_.id, .skipped = tick.skipped});
    }
    const Step before = world().step();
    prefetch(world().entity_bytes(), std::min<std::size_t>(map().entity_bytes(), 4096));
    replication_.ring().prefetch_for_capture();
    while (status_ < Status::ended && world().step() < tick.due) {
        if (!journal_.has_room_for_a_step()) [[unlikely]] {
            // Game time waits for the outbox to be emptied.
            services_->counters.steps_skipped.add(tick.due - world().step());
            clock_.skip_ahead(-map().rate().length(tick.due - world().step()));
            break;
        }
        run_step();
    }
    has_snapshot_ = world().step() > before;
    if (status_ < Status::ended) {
        keep_time(now);
        govern(now);
    }
    has_snapshot_ =
        has_snapshot_ && (players_connected_ > 0 || (spectators_ && spectators_->is_watched()));
}

void Match::keep_time(Instant now) {
    roster_.each_overdue(now, [&](Seat seat) {
        const bool unused = roster_[seat].status == Occupant::Status::reserved;
        release(seat,
                unused                    ? DisconnectReason::ticket_expired
                : roster_[seat].dismissed ? DisconnectReason::eliminated
                                          : DisconnectReason::seat_lost,
                now);
    });
    const auto has_lasted = [&](std::optional<Instant>& since, bool holds, Duration limit) {
        since = holds ? std::optional(since.value_or(now)) : std::nullopt;
        return since && now - *since >= limit;
    };
    const bool abandoned = roster_.taken() == 0 && settings().empty_timeout > Duration{};
    if (has_lasted(finished_at_, world().header().finished, last_words) ||
        has_lasted(empty_since_, abandoned, settings().empty_timeout)) {
        end(DisconnectReason::match_ended, now);
    }
}

TACTUS_HOT void Match::run_step() {
    step_input_.begin(world().step() + 1);
    roster_.tell(step_input_);
    for (const SeatChange& change : step_input_.seat_changes()) {
        if (change.kind != SeatChange::Kind::turned_back) {
            inputs_.clear(step_input_, change.seat);
        }
    }
    for (int index = 0; world().header().occupied_seats > 0 && index < map().seats(); ++index) {
        if (world().seat(seat_at(index)).connected) {
            gather(seat_at(index));
        }
    }
    inputs_.retire(step_input_.step());
    gather_instruction();
    recorder_.before_step(step_input_);
    if (relay_) [[unlikely]] {
        relay_->before_step(step_input_);
    }
    if (observer_ != nullptr) {
        observer_->before_step(step_input_);
    }
    services_->counters.running_step.set(step_input_.step().number);
    simulation_.advance(step_input_, *this);
    recorder_.after_step(step_input_, simulation_, roster_);
    if (relay_) [[unlikely]] {
        relay_->after_step(step_input_);
    }
    if (world().header().finished) {
        settle_outcome();
    }
    services_->counters.steps.add();
    if (observer_ != nullptr) {
        observer_->after_step(world());
    }
}

void Match::gather_instruction() {
    if (instructions_.empty()) [[likely]] {
        return;
    }
    ByteReader waiting(instructions_);
    if (!step_input_.set_instruction(waiting.bytes(waiting.u16()))) {
        services_->counters.drop(DropReason::invalid_command);
    }
    instructions_.erase(instructions_.begin(), instructions_.end() - std::ssize(waiting.rest()));
}

void Match::gather(Seat seat) {
    Player& player = players_[seat.index];
    const InputBuffer::Filled filled =
        inputs_.fill(step_input_, seat, settings().tick.min != settings().tick.max);
    if (filled == InputBuffer::Filled::changed) {
        active_at_[seat.index] = step_input_.step();
    }
    // A client cannot have sent an input until it has had its first snapshot.
    if (filled == InputBuffer::Filled::missed && !player.steps_heard.empty()) {
        services_->counters.inputs_missed.add();
    }
    if (!has_commands_[seat.index]) [[likely]] {
        return;
    }
    StreamReceiver& commands = player.session.commands();
    const std::optional<Bytes> command =
        player.session.has_streams() ? commands.front() : std::nullopt;
    has_commands_[seat.index] = command.has_value();
    if (command) {
        if (step_input_.add_command(seat, *command)) {
            active_at_[seat.index] = step_input_.step();
            services_->counters.commands.add();
        } else {
            services_->counters.drop(DropReason::invalid_command);
        }
        commands.pop();
    }
}

void Match::capture(Instant now) {
    if (!has_snapshot_) {
        return;
    }
    // Ticks that run no step send nothing, so snapshots are never closer than a step.
    const Duration gap = std::max<Duration>(
        governor_.announced(), std::chrono::ceil<std::chrono::milliseconds>(map().rate().length()));
    header_ = {
        .step = world().step(), .phase = now - clock_.instant_of(world().step()), .interval = gap};
    const bool is_watched = spectators_ && spectators_->is_watched();
    if (!relay_ || is_watched) {
        replication_.capture(world(), header_);
        services_->writer.begin_tick();
    }
    if (is_watched) {
        spectators_->capture(*services_, replication_.ring(), header_, now);
    }
    if (observer_ != nullptr) {
        observer_->captured(world());
    }
}

void Match::prefetch_sends_after(int index) const {
    if (index + 2 < map().seats()) {
        players_[index + 2].prefetch_head();
        players_[index + 2].session.connection().prefetch_for_seal();
        replication_.prefetch_replica(seat_at(index + 2));
    }
    if (index + 1 < map().seats()) {
        players_[index + 1].session.connection().prefetch_send_time();
        players_[index + 1].session.events().prefetch_waiting();
        replication_.prefetch_blocks(seat_at(index + 1));
    }
}

void Match::send(Instant now) {
    if (std::exchange(has_sessions_, false)) {
        send_to_players(now);
    }
    if (spectators_) {
        spectators_->send(*services_, interval(), now);
    }
}

TACTUS_HOT void Match::send_to_players(Instant now) {
    const ConnectionSettings& limits = settings().connection;
    for (int index = 0; index < map().seats(); ++index) {
        const Seat seat = seat_at(index);
        Session& link = session(seat);
        if (link.state() == Session::State::closed) {
            continue;
        }
        has_sessions_ = true;
        prefetch_sends_after(index);
        const auto fault = link.is_in_use() ? link.age(interval(), limits.timeout) : std::nullopt;
        if (fault && can_reconnect(*fault)) {
            hold(seat, *fault, now);
        } else if (fault) {
            release(seat, *fault, now);
        } else if (link.state() != Session::State::playing) {
            link.send_housekeeping(*services_, limits, interval(), now);
        } else if (has_snapshot_ && relay_) {
            relay_->send(*services_, limits, header_, seat, link, now);
        } else if (has_snapshot_) {
            const auto relevant =
                replication_.send(*services_, world(), seat, link, limits.snapshot_bytes, now);
            if (observer_ != nullptr) {
                observer_->relevant(seat, relevant);
            }
        }
    }
}

}  // namespace tactus::detail
