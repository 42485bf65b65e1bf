#include <tactus/match/input_buffer.hpp>
#include <tactus/sim/replication/input_batch.hpp>

namespace tactus::detail {

InputBuffer::InputBuffer(const Map& map, Duration horizon)
    : type_(&map.game().input),
      steps_(static_cast<std::int64_t>(
          std::bit_ceil(static_cast<std::uint64_t>(map.rate().step_at(horizon).number + 1)))),
      seats_(map.seats()),
      stride_(sizeof(Entry) + (type_->layout().size() + 7) / 8 * 8),
      bytes_(steps_ * seats_ * stride_),
      is_filled_(steps_ * seats_) {
    for (std::size_t at = sizeof(Entry); at < bytes_.size(); at += stride_) {
        std::ranges::copy(type_->layout().defaults, &bytes_[at]);
    }
}

void InputBuffer::retire(Step step) {
    std::fill_n(&is_filled_[index_of(step, seat_at(0))], seats_, 0);
}

std::size_t InputBuffer::saved_room() const {
    return seats_ * (steps_ + 2) * (3 + encoded_input_bytes(*type_));
}

void InputBuffer::save(const StepInput& step_input, Step last_run, Seat seat,
                       ByteWriter& out) const {
    const auto write = [&](Step step, const void* input, const View& view) {
        const EncodedInput encoded = encode_input(*type_, step, input, view);
        out.bytes(Bytes(encoded).first(encoded_input_bytes(*type_)));
        out.u8(view.rejected ? 1 : 0);
    };
    write(last_run, step_input.input(seat), step_input.view(seat));
    for (Step step = last_run + 1; has_room_for(step, last_run); ++step) {
        if (is_filled_[index_of(step, seat)] != 0) {
            const Entry& waiting = entry(step, seat);
            out.u16(step - last_run);
            write(step, waiting.input(), waiting.view(step));
        }
    }
    out.u16(0);
}

void InputBuffer::restore(StepInput& step_input, Step last_run, Seat seat, ByteReader& in) {
    const auto read = [&](Step step, void* input, View& view) {
        if (!decode_input(*type_, step, in.bytes(encoded_input_bytes(*type_)), input, view)) {
            in.fail();
        }
        view.rejected = in.u8() != 0;
    };
    read(last_run, step_input.input(seat), step_input.view(seat));
    for (int ahead = in.u16(); ahead > 0; ahead = in.u16()) {
        // This host's buffer may be shorter than the last host's. Then the farthest inputs are read
        // and not kept.
        const Step step = last_run + ahead;
        const Step kept_at = std::min(step, last_run + steps_);
        Entry& waiting = entry(kept_at, seat);
        View view;
        read(step, waiting.input(), view);
        waiting.set_view(step, view);
        mark(kept_at, seat, step == kept_at);
    }
}

void InputBuffer::clear(StepInput& step_input, Seat seat) {
    std::memcpy(step_input.input(seat), type_->layout().defaults.data(), type_->layout().size());
    step_input.view(seat) = View::of(step_input.step());
    for (std::int64_t number = 0; number < steps_; ++number) {
        mark({number}, seat, false);
    }
}

}  // namespace tactus::detail
