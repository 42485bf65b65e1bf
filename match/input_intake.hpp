// Collects what the outside gives a match, and assembles each step's input from it: the players'
// inputs and commands, and the backend's instructions.
#pragma once

#include <tactus/match/input_buffer.hpp>
#include <tactus/match/late_presses.hpp>
#include <tactus/match/session.hpp>
#include <tactus/match/tick_scheduler.hpp>
#include <tactus/match/view_validator.hpp>
#include <tactus/sim/replication/input_batch.hpp>

namespace tactus::detail {

class InputIntake {
public:
    InputIntake(const MatchContext& context, const TickScheduler& scheduler);

    /// The longest tick interval that its buffer has room for.
    Duration longest_tick() const;

    // A seat's connection.

    /// For a new connection, whose inputs may be for steps that the last one's were.
    void restart(Seat seat) {
        senders_[seat.index].steps_heard = PacketWindow{};
        late_presses_.forget(seat);
    }
    void reset_validator(Seat seat) { senders_[seat.index].validator = {}; }
    void note_activity(Seat seat, Step step) { active_at_[seat.index] = step; }

    /// The seat's stream of commands has been given bytes.
    void expect_commands(Seat seat) {
        may_have_commands_[seat.index] = true;
        may_have_any_commands_ = true;
    }

    /// What is the same for all packets between two steps, gathered where their loop can keep it.
    struct Terms {
        const MessageType& type;
        Step last_run;
        Duration last_run_time;
        Duration step_length;  ///< Rounded down.
        Duration interval;
        MatchClock clock;
        RewindContext rewind;
    };

    Terms terms(Step last_snapshot) const;

    // A packet's inputs are decoded first, and accepted only if the whole packet is valid.

    /// Of a batch: bit n stands for its nth input.
    struct Decoded {
        std::uint32_t unheard = 0;
        std::uint32_t in_time = 0;  ///< Those of them that have been decoded.
    };

    /// Decodes those that are new and in time, into the entries that their steps will read. False
    /// if one is out of range.
    bool decode(const Terms& terms, Seat seat, const InputBatch& batch, Decoded& decoded);
    void accept(Terms& terms, Seat seat, const InputBatch& batch, Decoded decoded,
                const Session& session, Instant now);

    /// An input for the step that has begun, from the server itself. It is rounded as if it were
    /// sent.
    void supply(Seat seat, const void* input);

    void prefetch_sender(Seat seat) const { prefetch(&senders_[seat.index], sizeof(Sender)); }

    /// Queues one of the game's instructions, encoded. False if too many are waiting, or the match
    /// has stopped.
    bool instruct(Bytes encoded);

    // A step's input is begun, is given its seat changes by the caller, and is then filled.
    StepInput& begin_step();
    void fill_step(std::span<Session> sessions);

    /// Those whose controls have moved in the last few seconds. Zero where the tick is fixed.
    int active_players() const;

    /// The player's views have been older than their round trip explains, for seconds on end.
    bool is_suspect(Seat seat) const { return senders_[seat.index].validator.is_flagged(); }

    /// The newest step whose input has arrived on the seat's connection. Zero if none has.
    Step newest_input(Seat seat) const;

    // In a checkpoint: the instructions, and for a match that moves each seat's inputs.
    std::size_t saved_room(bool with_inputs) const;
    void save_instructions(ByteWriter& out) const { out.sized_bytes(instructions_); }
    void restore_instructions(ByteReader& in);
    void save_inputs(Seat seat, ByteWriter& out) const;
    void restore_inputs(Seat seat, ByteReader& in);

    /// After a restore: until a player says otherwise, they see the restored step.
    void reset_views();

private:
    /// What each packet of inputs touches, in one cache line.
    struct alignas(cache_line_bytes) Sender {
        PacketWindow steps_heard;  ///< The steps whose input has arrived.
        ViewValidator validator;
    };

    bool tracks_activity() const {
        return context_.settings().tick.min != context_.settings().tick.max;
    }
    void take_inputs();
    static void observe_link(Terms& terms, ViewValidator& validator, const Session& session,
                             Instant now);
    void judge(const Terms& terms, Seat seat, Step step, Duration sent);
    void accept_late(Seat seat, const InputBatch& batch, const RewindContext& rewind,
                     Duration arrival);
    void count_verdict(ViewValidator::Verdict verdict);
    void take_late_press(Seat seat);
    void take_commands(Seat seat, Session& session);
    void add_command(Seat seat, Bytes encoded);
    void take_instruction();

    const MatchContext& context_;
    const TickScheduler& scheduler_;
    bool validates_views_;  ///< Not under lockstep and rollback, which rewind nothing.
    std::vector<Sender> senders_;
    InputBuffer buffer_;
    LatePresses late_presses_;
    StepInput step_input_;

    /// False only where no command waits, so that a step need not look at every session.
    std::vector<bool> may_have_commands_;
    bool may_have_any_commands_ = false;
    std::vector<Step> active_at_;  ///< When each player's controls last moved.

    /// Each after its length. It never grows past its first capacity.
    std::vector<std::uint8_t> instructions_;
};

}  // namespace tactus::detail
