#include <tactus/match/input_buffer.hpp>

namespace tactus {

InputBuffer::InputBuffer(const Map& map, Duration horizon)
    : type_(&map.game().input),
      steps_(static_cast<std::int64_t>(
          std::bit_ceil(static_cast<std::uint64_t>(map.rate().step_at(horizon).number + 1)))),
      seats_(map.seats()),
      stride_(sizeof(Entry) + (type_->layout().size() + 7) / 8 * 8),
      bytes_(steps_ * seats_ * stride_) {}

InputBuffer::Filled InputBuffer::fill(Frame& frame, Seat seat) {
    const Entry& arrived = entry(frame.step(), seat);
    View& view = frame.view(seat);
    if (arrived.step != frame.step()) {
        // A held trigger goes on firing, so the view keeps its age.
        type_->release_presses(frame.input(seat));
        ++view.from;
        ++view.to;
        return Filled::missed;
    }
    view = arrived.view;
    if (std::memcmp(frame.input(seat), arrived.input(), type_->layout().size()) == 0) {
        return Filled::same;
    }
    std::memcpy(frame.input(seat), arrived.input(), type_->layout().size());
    return Filled::changed;
}

void InputBuffer::clear(Frame& frame, Seat seat) {
    std::memcpy(frame.input(seat), type_->layout().defaults.data(), type_->layout().size());
    frame.view(seat) = View::of(frame.step());
    for (std::int64_t number = 0; number < steps_; ++number) {
        entry({number}, seat).step = {};
    }
}

}  // namespace tactus
