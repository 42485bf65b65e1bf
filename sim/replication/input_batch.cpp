#include <tactus/sim/replication/input_batch.hpp>

namespace tactus::detail {

EncodedInput encode_input(const MessageType& type, Step step, const void* input, const View& view) {
    const std::int64_t age = std::clamp<std::int64_t>(step - view.from, 0, max_view_age);
    const std::int64_t span = std::clamp<std::int64_t>(view.to - view.from, 0, age);
    EncodedInput encoded{};
    ByteWriter out(encoded);
    out.u32(age | span << 10 | std::min<std::int64_t>(view.fraction, max_view_fraction) << 20);
    type.encode(input, out);
    return encoded;
}

}  // namespace tactus::detail
