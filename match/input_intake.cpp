#include <tactus/core/compiler.hpp>
#include <tactus/match/input_intake.hpp>

namespace tactus::detail {
namespace {

/// A player whose controls have moved within this long is active.
constexpr Duration active_for = 3s;

/// How far ahead of the coming tick an input may be. It covers a client whose ping has just fallen.
constexpr Duration earliest_input = 400ms;

}  // namespace

InputIntake::InputIntake(const MatchContext& context, const TickScheduler& scheduler)
    : context_(context),
      scheduler_(scheduler),
      validates_views_(!is_input_only(context.settings().sync.model)),
      senders_(context.map().seats()),
      buffer_(context.map(), context.settings().tick.max + earliest_input),
      late_presses_(context.map()),
      step_input_(context.map()),
      may_have_commands_(context.map().seats()),
      active_at_(context.map().seats()) {
    instructions_.reserve(
        context.map().game().instructions.empty() ? 0 : max_waiting_instruction_bytes);
}

Duration InputIntake::longest_tick() const {
    return std::max(context_.map().rate().length(buffer_.steps()) - earliest_input,
                    context_.settings().tick.max);
}

InputIntake::Terms InputIntake::terms(Step last_snapshot) const {
    const StepRate rate = context_.map().rate();
    const Step last_run = context_.world().step();
    return {.type = context_.map().game().input,
            .last_run = last_run,
            .last_run_time = rate.time_of(last_run),
            .step_length = rate.length(),
            .interval = scheduler_.interval(),
            .clock = scheduler_.clock(),
            .rewind = {context_.settings().rewind, rate,
                       std::max(scheduler_.governor().eased(), rate.length()), last_snapshot}};
}

bool InputIntake::decode(const Terms& terms, Seat seat, const InputBatch& batch, Decoded& decoded) {
    const std::uint64_t fresh = senders_[seat.index].steps_heard.fresh_up_to(batch.newest.number);
    decoded = {.unheard = static_cast<std::uint32_t>(fresh) & ((1U << batch.count) - 1)};
    for (const int age : SetBits{decoded.unheard}) {
        const Step step = batch.newest - age;
        if (!buffer_.has_room_for(step, terms.last_run)) {
            continue;
        }
        InputBuffer::Entry& entry = buffer_.entry(step, seat);
        const Bytes encoded = batch.at(age);
        const View view = decode_view(step, encoded);
        buffer_.mark(step, seat, false);
        entry.set_view(step, view);
        if (view.to > step ||
            !terms.type.decode_over(encoded.subspan(encoded_view_bytes), entry.input())) {
            return false;
        }
        decoded.in_time |= 1U << age;
    }
    return true;
}

/// Tells the validator of the player's round trip, and fits `terms.rewind` to the player.
void InputIntake::observe_link(Terms& terms, ViewValidator& validator, const Session& session,
                               Instant now) {
    const Connection& connection = session.connection();
    // A client that has had no snapshot for a while is looking at an old one, and says so by
    // acknowledging nothing new.
    const Duration since_sent = connection.most_age_of_acknowledged(now);
    const Duration stale =
        std::max(since_sent - connection.latest_round_trip() - terms.interval, Duration{});
    const Duration paused = session.schedule().pause_ticks() * terms.interval;
    validator.observe(connection.latest_round_trip(), stale + paused, now);

    RewindContext& rewind = terms.rewind;
    rewind.extra_delay = session.schedule().extra_delay();
    rewind.last_acknowledged = rewind.last_snapshot;
    if (stale > Duration{}) [[unlikely]] {
        const Instant sent_at = now - connection.age_of_acknowledged(now);
        if (sent_at > terms.clock.slipped_at()) {
            rewind.last_acknowledged =
                rewind.rate.step_at(std::max(terms.clock.time_at(sent_at), Duration{})) + 1;
        }
    }
}

void InputIntake::accept(Terms& terms, Seat seat, const InputBatch& batch, Decoded decoded,
                         const Session& session, Instant now) {
    Sender& sender = senders_[seat.index];
    observe_link(terms, sender.validator, session, now);
    const Duration arrival = terms.clock.time_at(now);
    if (decoded.unheard != decoded.in_time) [[unlikely]] {
        accept_late(seat, InputBatch(batch), terms.rewind, arrival);
    }
    // Within a microsecond. It is the same for all, since each input was made a step after the
    // last.
    const Duration lead =
        terms.last_run_time + (batch.newest - terms.last_run) * terms.step_length - arrival;
    for (const int age : SetBits{decoded.in_time}) {
        const Step step = batch.newest - age;
        const View view = buffer_.entry(step, seat).view(step);
        buffer_.mark(step, seat, true);
        sender.steps_heard.add(step.number);
        if (validates_views_ &&
            !sender.validator.pass_if_plainly_fair(terms.rewind, step, lead, view)) [[unlikely]] {
            judge(terms, seat, step, arrival - terms.rewind.rate.length(age));
        }
        if (context_.observer != nullptr) [[unlikely]] {
            context_.observer->input_arrived(seat, step, terms.rewind.rate.time_of(step) - arrival);
        }
    }
    context_.counters().inputs.add(std::popcount(decoded.in_time));
}

TACTUS_NOINLINE void InputIntake::judge(const Terms& terms, Seat seat, Step step, Duration sent) {
    InputBuffer::Entry& entry = buffer_.entry(step, seat);
    const bool is_press = terms.type.has_press(entry.input());
    View view = entry.view(step);
    const ViewValidator::Verdict verdict =
        senders_[seat.index].validator.judge(terms.rewind, step, sent, is_press, view);
    entry.set_view(step, view);
    if (is_press) {
        count_verdict(verdict);
    }
}

void InputIntake::count_verdict(ViewValidator::Verdict verdict) {
    if (verdict == ViewValidator::Verdict::rejected) {
        context_.counters().rewinds_rejected.add();
    } else if (verdict == ViewValidator::Verdict::clamped) {
        context_.counters().rewinds_clamped.add();
    }
}

TACTUS_NOINLINE void InputIntake::accept_late(Seat seat, const InputBatch& batch,
                                              const RewindContext& rewind, Duration arrival) {
    Sender& sender = senders_[seat.index];
    const MessageType& type = context_.map().game().input;
    const Step last_run = context_.world().step();
    // Before its first input, a connection's steps may be ones that the last connection had.
    for (int age = sender.steps_heard.empty() ? -1 : batch.count - 1;
         age >= 0 && batch.newest - age <= last_run; --age) {
        const Step step = batch.newest - age;
        View view;
        if (!sender.steps_heard.is_fresh(step.number) ||
            arrival - rewind.rate.time_of(step) > rewind.settings.max_late_press) [[likely]] {
            continue;
        }
        sender.steps_heard.add(step.number);
        if (!decode_input(type, step, batch.at(age), late_presses_.draft(), view) ||
            !type.has_press(late_presses_.draft())) {
            continue;
        }
        // Its lateness counts against the same cap as the round trip, so holding it back buys no
        // longer a rewind.
        if (validates_views_) {
            count_verdict(sender.validator.judge_late(rewind, step, arrival, view));
        }
        late_presses_.keep_draft(seat, {step, view});
    }
}

void InputIntake::supply(Seat seat, const void* input) {
    const MessageType& type = context_.map().game().input;
    const Step step = step_input_.step();
    View view = View::of(step - 1);
    const EncodedInput encoded = encode_input(type, step, input, view);
    InputBuffer::Entry& entry = buffer_.entry(step, seat);
    buffer_.mark(step, seat, decode_input(type, step, encoded, entry.input(), view));
    entry.set_view(step, view);
}

bool InputIntake::instruct(Bytes encoded) {
    const std::size_t size = instructions_.size();
    if (context_.has_stopped || size + 2 + encoded.size() > instructions_.capacity()) {
        return false;
    }
    instructions_.resize(size + 2 + encoded.size());
    ByteWriter out(MutableBytes(instructions_).subspan(size));
    out.u16(encoded.size());
    out.bytes(encoded);
    return true;
}

StepInput& InputIntake::begin_step() {
    step_input_.begin(context_.world().step() + 1);
    return step_input_;
}

void InputIntake::fill_step(std::span<Session> sessions) {
    for (const SeatChange& change : step_input_.seat_changes()) {
        if (change.kind != SeatChange::Kind::turned_back) {
            buffer_.clear(step_input_, change.seat);
            late_presses_.forget(change.seat);
        }
    }
    const World& world = context_.world();
    if (world.header().occupied_seats > 0) {
        take_inputs();
    }
    const bool has_more = std::exchange(may_have_any_commands_, false) || !late_presses_.empty();
    for (std::size_t index = 0; has_more && index < sessions.size(); ++index) {
        const Seat seat = seat_at(index);
        if (world.seat(seat).connected && !late_presses_.empty()) {
            take_late_press(seat);
        }
        if (world.seat(seat).connected && may_have_commands_[index]) {
            take_commands(seat, sessions[index]);
        }
        may_have_any_commands_ = may_have_any_commands_ || may_have_commands_[index];
    }
    buffer_.retire(step_input_.step());
    if (!instructions_.empty()) [[unlikely]] {
        take_instruction();
    }
}

void InputIntake::take_inputs() {
    const Step step = step_input_.step();
    buffer_.fill(step_input_, context_.world(), tracks_activity(),
                 [&](Seat seat, InputBuffer::Filled filled) {
                     if (filled == InputBuffer::Filled::changed) {
                         note_activity(seat, step);
                     }
                     // A client cannot have sent an input until it has had its first snapshot.
                     if (filled == InputBuffer::Filled::missed &&
                         !senders_[seat.index].steps_heard.empty()) {
                         context_.counters().inputs_missed.add();
                     }
                 });
}

void InputIntake::take_late_press(Seat seat) {
    const std::optional<LatePresses::Press> press = late_presses_.of(seat);
    const MessageType& type = context_.map().game().input;
    if (!press) {
        return;
    }
    if (!type.has_press(step_input_.input(seat))) {
        std::memcpy(step_input_.input(seat), late_presses_.input(seat), type.layout().size());
        step_input_.view(seat) = press->view;
        context_.counters().late_presses.add();
        if (context_.observer != nullptr) {
            context_.observer->press_moved(seat, press->step, step_input_.step());
        }
    } else if (context_.map().rate().length(step_input_.step() - press->step) <
               std::min(context_.settings().rewind.max_late_press,
                        context_.settings().rewind.max_input_margin)) {
        return;
    }
    late_presses_.pop(seat);
}

void InputIntake::take_commands(Seat seat, Session& session) {
    StreamReceiver& stream = session.commands();
    UnreliableQueue& unreliable = session.unreliable_commands();
    for (int count = 0; count < context_.map().commands_per_step(); ++count) {
        const std::optional<Bytes> command = session.has_streams() ? stream.front() : std::nullopt;
        // They take turns, so that a backlog of one sort does not hold up the other.
        const bool is_streams_turn = (step_input_.step().number + count) % 2 == 0;
        if (command && (is_streams_turn || unreliable.empty())) {
            add_command(seat, *command);
            stream.pop();
        } else if (!unreliable.empty()) {
            add_command(seat, unreliable.front());
            unreliable.pop();
        } else {
            may_have_commands_[seat.index] = false;
            return;
        }
    }
}

void InputIntake::add_command(Seat seat, Bytes encoded) {
    if (step_input_.add_command(seat, encoded)) {
        note_activity(seat, step_input_.step());
        context_.counters().commands.add();
    } else {
        context_.counters().drop(DropReason::invalid_command);
    }
}

void InputIntake::take_instruction() {
    ByteReader waiting(instructions_);
    if (!step_input_.set_instruction(waiting.bytes(waiting.u16()))) {
        context_.counters().drop(DropReason::invalid_command);
    }
    instructions_.erase(instructions_.begin(), instructions_.end() - std::ssize(waiting.rest()));
}

int InputIntake::active_players() const {
    if (!tracks_activity()) {
        return 0;
    }
    const Step recently =
        context_.world().step() - context_.map().rate().step_at(active_for).number;
    return static_cast<int>(
        std::ranges::count_if(active_at_, [&](Step step) { return step >= recently; }));
}

Step InputIntake::newest_input(Seat seat) const {
    const PacketWindow& heard = senders_[seat.index].steps_heard;
    return {heard.empty() ? 0 : static_cast<std::int64_t>(heard.end()) - 1};
}

std::size_t InputIntake::saved_room(bool with_inputs) const {
    return 8 + instructions_.capacity() + (with_inputs ? buffer_.saved_room() : 0);
}

void InputIntake::restore_instructions(ByteReader& in) {
    const Bytes waiting = in.sized_bytes();
    if (waiting.size() > instructions_.capacity()) {
        in.fail();
        return;
    }
    instructions_.assign(waiting.begin(), waiting.end());
}

void InputIntake::save_inputs(Seat seat, ByteWriter& out) const {
    buffer_.save(step_input_, context_.world().step(), seat, out);
}

void InputIntake::restore_inputs(Seat seat, ByteReader& in) {
    buffer_.restore(step_input_, context_.world().step(), seat, in);
    expect_commands(seat);
    note_activity(seat, context_.world().step());
}

void InputIntake::reset_views() {
    for (int index = 0; index < context_.map().seats(); ++index) {
        step_input_.view(seat_at(index)) = View::of(context_.world().step());
    }
}

}  // namespace tactus::detail
