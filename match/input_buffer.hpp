// The inputs that have arrived for steps still to be run. A step takes one input for each player,
// so sending more or faster gains nothing.
#pragma once

#include <tactus/core/short_runs.hpp>
#include <tactus/sim/world/step_input.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

class InputBuffer {
public:
    /// It has room for at least `horizon` of game time past the last step that was run.
    InputBuffer(const Map& map, Duration horizon);

    /// A view, and after it the game's Input struct. It counts only once it is marked as filled.
    /// Bytes that are no declared field's always hold the defaults.
    struct alignas(8) Entry {
        std::int16_t from_age = 0;
        std::int16_t to_age = 0;
        std::uint16_t fraction = 0;
        bool rejected = false;
        std::uint8_t clamped_steps = 0;

        // The view is kept in steps before the one that the entry is for.
        View view(Step of) const {
            return {of - from_age, of - to_age, fraction, rejected, clamped_steps};
        }
        void set_view(Step of, const View& view) {
            from_age = static_cast<std::int16_t>(of - view.from);
            to_age = static_cast<std::int16_t>(of - view.to);
            fraction = view.fraction;
            rejected = view.rejected;
            clamped_steps = view.clamped_steps;
        }

        void* input() { return this + 1; }
        const void* input() const { return this + 1; }
    };

    enum class Filled : std::uint8_t { missed, same, changed };

    std::int64_t steps() const { return steps_; }

    bool has_room_for(Step step, Step last_run) const {
        return step > last_run && step - last_run <= steps_;
    }

    Entry& entry(Step step, Seat seat) {
        return *reinterpret_cast<Entry*>(bytes_.data() + index_of(step, seat) * stride_);
    }
    const Entry& entry(Step step, Seat seat) const {
        return *reinterpret_cast<const Entry*>(bytes_.data() + index_of(step, seat) * stride_);
    }

    void mark(Step step, Seat seat, bool is_filled) {
        is_filled_[index_of(step, seat)] = is_filled ? 1 : 0;
    }

    /// Call it after each step, to free that step's entries for a later one.
    void retire(Step step);

    /// Moves the input for its step into `step_input`, for each seat that is connected in the
    /// world, and calls `visit(seat, filled)`. If none came, the last input's held controls stay
    /// and its presses are released; then it is `missed`. Unless it `compares`, any that came
    /// counts as `changed`.
    void fill(StepInput& step_input, const World& world, bool compares, const auto& visit);

    /// Puts the seat's controls at rest, and forgets what it had sent ahead.
    void clear(StepInput& step_input, Seat seat);

    // For a match that moves: a seat's held controls, and its inputs for steps after `last_run`.
    std::size_t saved_room() const;
    void save(const StepInput& step_input, Step last_run, Seat seat, ByteWriter& out) const;
    void restore(StepInput& step_input, Step last_run, Seat seat, ByteReader& in);

private:
    std::size_t index_of(Step step, Seat seat) const {
        return static_cast<std::size_t>((step.number & (steps_ - 1)) * seats_ + seat.index);
    }

    const MessageType* type_;
    std::int64_t steps_;  ///< A power of two.
    int seats_;
    std::size_t stride_;
    std::vector<std::uint8_t> bytes_;      ///< Ordered by step, which is how it is read.
    std::vector<std::uint8_t> is_filled_;  ///< In the same order.
};

void InputBuffer::fill(StepInput& step_input, const World& world, bool compares,
                       const auto& visit) {
    // In locals, since the compiler must assume that a store of bytes changes any member.
    const Step step = step_input.step();
    const std::size_t size = type_->layout().size();
    const std::size_t stride = stride_;
    const int seats = seats_;
    const SeatState* const states = &world.seat(seat_at(0));
    const std::uint8_t* const is_filled = &is_filled_[index_of(step, seat_at(0))];
    const std::uint8_t* const entries = &bytes_[index_of(step, seat_at(0)) * stride];
    auto* const inputs = static_cast<std::uint8_t*>(step_input.input(seat_at(0)));
    View* const views = &step_input.view(seat_at(0));
    for (int index = 0; index < seats; ++index) {
        if (!states[index].connected) {
            continue;
        }
        std::uint8_t* const input = inputs + index * size;
        if (is_filled[index] == 0) [[unlikely]] {
            // A held trigger goes on firing, so the view keeps its age.
            type_->release_presses(input);
            ++views[index].from;
            ++views[index].to;
            visit(seat_at(index), Filled::missed);
            continue;
        }
        const Entry& arrived = *reinterpret_cast<const Entry*>(entries + index * stride);
        views[index] = arrived.view(step);
        const bool is_same = compares && equal_short(input, arrived.input(), size);
        copy_short(input, arrived.input(), size);
        visit(seat_at(index), is_same ? Filled::same : Filled::changed);
    }
}

}  // namespace tactus::detail
