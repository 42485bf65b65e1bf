#include <tactus/match/server_bots.hpp>

namespace tactus::detail {
namespace {

/// For a bot in the seat. What it said from then on would be taken for its successor's.
bool ends_play(const SeatChange& change) {
    return change.kind == SeatChange::Kind::leave || change.passes();
}

}  // namespace

ServerBots::ServerBots(const MatchContext& context, Seats& seats, InputIntake& inputs)
    : context_(context),
      seats_(seats),
      inputs_(inputs),
      input_(context.map().game().input.layout().defaults) {
    for (int index = 0; index < context.map().seats(); ++index) {
        bots_.push_back(context.map().game().make_bot(mix(context.plan.seed) + mix(index + 1)));
    }
}

void ServerBots::play(const StepInput& step_input) {
    for (const SeatChange& change : step_input.seat_changes()) {
        if (change.brings_bot() ||
            (context_.world().seat(change.seat).is_bot && ends_play(change))) {
            seats_.session(change.seat).unreliable_commands().clear();
        }
        if (change.brings_bot()) {
            inputs_.restart(change.seat);
            bots_[change.seat.index]->restart(mix(context_.plan.seed + step_input.step().number) +
                                              mix(change.seat.index + 1));
        }
    }
    for (int index = 0; index < context_.map().seats(); ++index) {
        seat_ = seat_at(index);
        const auto ends_here = [&](const SeatChange& change) {
            return change.seat == seat_ && ends_play(change);
        };
        if (context_.world().seat(seat_).is_bot &&
            std::ranges::none_of(step_input.seat_changes(), ends_here)) {
            bots_[index]->think(*this, input_.data());
            inputs_.supply(seat_, input_.data());
        }
    }
}

bool ServerBots::send_command(int type, const void* command) {
    std::array<std::uint8_t, max_type_index_bytes + max_message_bytes> buffer;
    ByteWriter encoded(buffer);
    encode_message(context_.map().game().commands, type, command, encoded);
    inputs_.expect_commands(seat_);
    return seats_.session(seat_).unreliable_commands().push(encoded.written());
}

}  // namespace tactus::detail
