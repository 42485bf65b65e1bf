#include <tactus/client/stages/timeline.hpp>

namespace tactus::detail {
namespace {

constexpr int checksum_copies = 3;

}  // namespace

Timeline::Timeline(const Parts& parts)
    : parts_(parts),
      confirmed_(parts.map, {}),
      codec_(parts.map),
      step_input_(parts.map),
      guessed_input_(parts.map),
      smoother_(parts.options.smoothing) {
    if (parts.window > 0) {
        guessed_.emplace(parts.map, WorldHeader{});
        guesses_.resize(parts.window * inputs_of(step_input_).size());
    }
}

MutableBytes Timeline::inputs_of(StepInput& step_input) const {
    return {static_cast<std::uint8_t*>(step_input.input(seat_at(0))),
            parts_.map.seats() * parts_.map.game().input.layout().size()};
}

MutableBytes Timeline::guess_for(Step step) {
    const std::size_t size = inputs_of(step_input_).size();
    return MutableBytes(guesses_).subspan(step.number % parts_.window * size, size);
}

void Timeline::take_state() {
    const std::optional<Bytes> state =
        parts_.feed.is_opening() ? parts_.feed.front() : std::nullopt;
    if (!state) {
        return;
    }
    // Into a new simulation, so that a damaged state is never drawn.
    Simulation restored(parts_.map, {});
    ByteReader in(*state);
    running_checksum_.value = in.u64();
    codec_.restore(in);
    if (restored.restore(in) || !in.finished()) {
        is_broken_ = true;
        return;
    }
    parts_.feed.pop();
    confirmed_ = std::move(restored);
    run_ = parts_.feed.run();
    is_guessing_ = false;
    wrong_guess_.reset();
    checksum_repeats_ = 0;
    ++parts_.stats.states_received;
}

void Timeline::run_to(Step target, StepOutput& output) {
    StepOutput silent;
    while (confirmed().step() < shown().step() && has_step_input()) {
        confirm(silent);
    }
    if (const std::optional<Step> wrong = std::exchange(wrong_guess_, std::nullopt)) {
        roll_back(*wrong);
    }
    while (shown().step() < target) {
        const std::int64_t ahead = shown().step() - confirmed().step();
        const bool is_known = ahead == 0 && has_step_input();
        if (!is_known && ahead >= parts_.window) {
            break;
        }
        smoother_.remember(shown());
        // After a new state some steps come round again, and their effects have been shown.
        StepOutput& first_time = shown().step() >= newest_run_ ? output : silent;
        if (is_known) {
            is_guessing_ = false;
            confirm(first_time);
        } else {
            guess(first_time);
        }
        newest_run_ = std::max(newest_run_, shown().step());
    }
    parts_.stats.guessed_steps = static_cast<int>(shown().step() - confirmed().step());
}

void Timeline::confirm(StepOutput& output) {
    ByteReader in(*parts_.feed.front());
    codec_.decode(in, confirmed(), step_input_);
    parts_.feed.pop();
    if (!in.finished()) {
        is_broken_ = true;
        return;
    }
    if (is_guessing_ && !wrong_guess_ &&
        (step_input_.is_eventful() ||
         !std::ranges::equal(inputs_of(step_input_), guess_for(step_input_.step())))) {
        wrong_guess_ = step_input_.step();
    }
    running_checksum_.add(confirmed());
    confirmed_.advance(step_input_, output);
    if (step_input_.step().number % RunningChecksum::stride == 0) {
        checksum_ = {*run_, static_cast<std::uint32_t>(step_input_.step().number),
                     running_checksum_.checksum()};
        checksum_repeats_ = checksum_copies;
    }
    if (parts_.options.observer != nullptr) {
        parts_.options.observer->confirmed(confirmed());
    }
}

/// Other players are taken to keep their held controls and press nothing, as the server takes a
/// player whose input is late.
void Timeline::guess(StepOutput& output) {
    const MessageType& type = parts_.map.game().input;
    const bool starts = !std::exchange(is_guessing_, true);
    if (starts) {
        guessed_->rewind_to(confirmed_);
    }
    guessed_input_.begin(shown().step() + 1);
    for (int index = 0; index < parts_.map.seats(); ++index) {
        const Seat seat = seat_at(index);
        if (starts) {
            std::memcpy(guessed_input_.input(seat), codec_.last_input(seat), type.layout().size());
        }
        type.release_presses(guessed_input_.input(seat));
    }
    if (shown().seat(parts_.seat).connected) {
        parts_.inputs.fill(guessed_input_, parts_.seat);
    }
    guessed_input_.see_the_present();
    std::ranges::copy(inputs_of(guessed_input_), guess_for(guessed_input_.step()).begin());
    guessed_->advance(guessed_input_, output);
    if (parts_.options.observer != nullptr) {
        parts_.options.observer->predicted(shown());
    }
}

void Timeline::roll_back(Step first_wrong) {
    const Step present = shown().step();
    const MispredictionLogs logs = parts_.profiler.logs();
    const std::optional<World> guessed = logs.empty() ? std::nullopt : std::optional(shown());
    smoother_.before_correction(shown());
    is_guessing_ = false;
    for (StepOutput silent; shown().step() < present; ++parts_.stats.steps_replayed) {
        guess(silent);
    }
    if (guessed) {
        compare_whole_worlds(*guessed, shown(), first_wrong, logs);
    }
    ++parts_.stats.rollbacks;
    parts_.stats.corrections += smoother_.after_correction(shown()) ? 1 : 0;
}

std::optional<StepChecksum> Timeline::take_checksum() {
    if (checksum_repeats_ == 0) {
        return {};
    }
    --checksum_repeats_;
    return checksum_;
}

bool Timeline::corrupt(Random& random) {
    World& world = confirmed_.editable_world();
    std::vector<std::pair<int, const LeafField*>> numbers;
    world.each_slot(world.alive(), [&](int slot) {
        for (const LeafField& leaf : std::span(world.map().pool_of_slot(slot).kind->layout().leaves)
                                         .subspan(header_columns)) {
            if (leaf.value_type >= ValueType::integer && leaf.value_type <= ValueType::real &&
                leaf.max - leaf.min >= 2) {
                numbers.emplace_back(slot, &leaf);
            }
        }
    });
    if (numbers.empty()) {
        return false;
    }
    const auto [slot, leaf] = numbers[random.below(numbers.size())];
    const double value = leaf->get(world.stored(slot));
    leaf->set(world.stored(slot), value + 1 <= leaf->max ? value + 1 : value - 1);
    wrong_guess_ = is_guessing_ ? std::optional(world.step()) : std::nullopt;
    return true;
}

}  // namespace tactus::detail
