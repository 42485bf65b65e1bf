#include <utility>

#include <tactus/client/stages/player_stage.hpp>

namespace tactus::detail {
namespace {

constexpr int least_inputs_in_a_packet = 3;

/// A client that finds itself this far ahead has given inputs that the server could not keep, so it
/// goes back and gives new ones. When less far ahead it just waits.
constexpr Duration longest_wait = 250ms;

}  // namespace

PlayerStage::PlayerStage(const StageParts& parts)
    : Stage(parts),
      seat_(parts.welcome.seat),
      inputs_(map_->game().input),
      held_input_(map_->game().input.layout().defaults),
      pressed_input_(held_input_) {}

void PlayerStage::show_effect(Step step, int type, const void* event) {
    const auto* bytes = static_cast<const std::uint8_t*>(event);
    const std::size_t size = map_->game().events[type].layout().size();
    events_.push_back({type, step, true, {bytes, bytes + size}});
}

void PlayerStage::note_clocks() {
    stats_.tick_interval = clocks_.interval();
    stats_.render_delay = clocks_.delay();
    stats_.input_margin = clocks_.margin();
}

Duration PlayerStage::take_elapsed(Instant now) {
    return now - std::exchange(last_update_at_, now).value_or(now);
}

void PlayerStage::set_input(const void* input) {
    const MessageType& type = map_->game().input;
    std::memcpy(held_input_.data(), input, held_input_.size());
    if (pressed_view_) {
        type.merge_presses(input, pressed_input_.data());
    } else if (type.has_press(input)) {
        pressed_input_ = held_input_;
        pressed_view_ = view();
        if (options_.observer != nullptr) {
            options_.observer->pressed();
        }
    }
    type.release_presses(held_input_.data());
}

int PlayerStage::run_due_steps(Instant now) {
    if (!has_scene_ || !clocks_.knows_uplink()) {
        return 0;
    }
    const StepRate rate = map_->rate();
    const Duration time = std::max(clocks_.input_time(now), Duration{});
    const Step due = rate.step_at(time);
    if (rate.length(input_step() - due) > longest_wait ||
        due - input_step() > InputLog::kept_steps) {
        inputs_.forget_after(due - 1);
        last_press_ = last_press_ < due ? last_press_ : Step{};
        jump_to(due - 1);
    }
    if (const std::int64_t count = due - input_step(); count > 0 && count <= 4) {
        clocks_.note_update_wait(time - rate.time_of(input_step() + 1) -
                                 rate.length(count - 1) / 2);
    }
    int fresh = 0;
    for (Step step = input_step() + 1; step <= due; ++step) {
        // After a hitch the older steps are too late to send, so a press goes into the newest.
        if (step == due && pressed_view_) {
            inputs_.add(step, pressed_input_.data(), *pressed_view_);
            pressed_view_.reset();
            last_press_ = step;
            ++fresh;
        } else if (due - step < static_cast<std::int64_t>(InputBatch::max_inputs)) {
            inputs_.add(step, held_input_.data(), view());
            ++fresh;
        }
        take_step();
    }
    return fresh;
}

Instant PlayerStage::next_step_at(Instant now) const {
    const Instant soon = now + map_->rate().length();
    if (!clocks_.knows_uplink()) {
        return soon;
    }
    const Instant due = clocks_.when_input_time_is(map_->rate().time_of(input_step() + 1));
    // The clock may be slowed on the way there, and an update that comes too soon runs no step.
    return std::min(due + clocks_.slowing_within(due - now), soon + 2ms);
}

bool PlayerStage::is_press_at_risk(Instant now) const {
    return map_->rate().time_of(last_press_) >= clocks_.arrival_time(now) &&
           clocks_.has_recurring_stalls(now);
}

bool PlayerStage::are_inputs_due(int unsent) const {
    const std::optional<TickTimes> ticks = lean_ticks();
    return ticks ? lean_.are_due({*ticks, input_step(), unsent}, last_press_)
                 : unsent >= steps_in_a_packet();
}

void PlayerStage::write_inputs(int fresh, bool is_lossy, Instant now, ByteWriter& out) {
    const Step newest = input_step();
    std::int64_t least = std::max(fresh, 1) + least_inputs_in_a_packet - 1;
    if (const std::optional<TickTimes> ticks = lean_ticks()) {
        least = lean_.take({*ticks, newest, fresh}, last_press_);
    } else if (is_lossy &&
               newest - last_press_ < static_cast<std::int64_t>(InputBatch::max_inputs)) {
        least = std::max(least, newest - last_press_ + 1);
    }
    InputBatch::begin(newest, out);
    for (int age = 0; age < static_cast<int>(InputBatch::max_inputs); ++age) {
        const std::optional<Bytes> input = inputs_.encoded(newest - age);
        const bool in_time = map_->rate().time_of(newest - age) >= clocks_.arrival_time(now);
        if (!input || input->size() > out.room() || (age >= least && !in_time)) {
            return;
        }
        out.bytes(*input);
    }
}

}  // namespace tactus::detail
