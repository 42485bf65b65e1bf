#include <tactus/profile/prediction_check.hpp>

namespace tactus::detail {
namespace {

Audience audience_of(Detail detail) {
    return static_cast<Audience>(static_cast<int>(detail) %
                                 static_cast<int>(Detail::exact_everyone));
}

}  // namespace

PredictionCheck::PredictionCheck(const ReceivedWorld& received, Seat seat)
    : received_(received),
      seat_(seat),
      start_(received.latest()),
      predicted_(start_.map()),
      step_input_(start_.map()),
      scratch_(start_.map().game().make_scratch()) {}

void PredictionCheck::check(InputSource fill, const RewindSource& rewind_source,
                            MispredictionLogs logs) {
    if (received_.latest().step() - start_.step() <= most_steps) {
        predict(fill, rewind_source);
        compare(logs);
    }
    skip();
}

void PredictionCheck::predict(InputSource fill, const RewindSource& rewind_source) {
    const GameType& game = start_.map().game();
    predicted_.mirror(start_);
    StepOutput silent;
    const auto run = [&](void (*hook)(StepContext&)) {
        StepContext context{predicted_, step_input_, rewind_source, silent, scratch_.get(), seat_};
        hook(context);
    };
    run(game.restore);
    while (predicted_.step() < received_.latest().step()) {
        step_input_.begin(predicted_.step() + 1);
        predicted_.header().step = step_input_.step();
        fill(step_input_);
        run(game.simulate);
    }
}

void PredictionCheck::compare(MispredictionLogs logs) const {
    const World& actual = received_.latest();
    const WorldComparison comparison(predicted_, actual, actual.step(), logs);
    for (int block = 0; block < actual.map().blocks(); ++block) {
        const std::uint64_t ran = start_.awake()[block] | predicted_.awake()[block];
        for (const int index : SetBits{ran | actual.awake()[block]}) {
            const int slot = block * block_slots + index;
            const bool has_run = (ran & bit_at(index)) != 0;
            if (has_run) {
                comparison.note_changes(slot, start_);
            }
            // Nothing was predicted of an entity that came into view, or into the player's hands,
            // and nothing is known of one that left them.
            const bool is_own_spawn =
                actual.header_of(slot).owner == seat_ && !start_.contains(actual.id_of(slot));
            const bool has_left = actual.is_alive(slot)
                                      ? !actual.is_awake(slot)
                                      : (received_.out_of_view(block) & bit_at(index)) != 0;
            if ((has_run || is_own_spawn) && !has_left) {
                comparison.compare(slot,
                                   audience_of(received_.state_at(slot, actual.step()).detail));
            }
        }
    }
}

}  // namespace tactus::detail
