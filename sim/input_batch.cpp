#include <tactus/sim/input_batch.hpp>

namespace tactus {

EncodedInput encode_input(const MessageType& type, Step step, const void* input, const View& view) {
    const std::int64_t age = std::clamp<std::int64_t>(step - view.from, 0, max_view_age);
    const std::int64_t span = std::clamp<std::int64_t>(view.to - view.from, 0, age);
    EncodedInput encoded{};
    ByteWriter out(encoded);
    out.u32(age | span << 10 | std::min<std::int64_t>(view.fraction, max_view_fraction) << 20);
    type.encode(input, out);
    return encoded;
}

bool decode_input(const MessageType& type, Step step, Bytes encoded, void* input, View& view) {
    ByteReader in(encoded);
    const std::uint32_t packed = in.u32();
    view.from = step - (packed & max_view_age);
    view.to = view.from + (packed >> 10 & max_view_age);
    view.fraction = static_cast<std::uint16_t>(packed >> 20);
    view.rejected = false;
    type.decode(in, input);
    return in.ok() && view.to <= step;
}

std::optional<InputBatch> InputBatch::read(const MessageType& type, Bytes bytes, Step near) {
    ByteReader in(bytes);
    const Step newest{static_cast<std::int64_t>(expand_low_bits(in.u16(), 16, near.number))};
    const InputBatch batch{newest, encoded_input_bytes(type), in.rest()};
    const bool whole = batch.inputs.size() == batch.count() * batch.input_bytes;
    if (!whole || batch.inputs.empty() || batch.inputs.size() > max_inputs * batch.input_bytes) {
        return {};
    }
    return batch;
}

}  // namespace tactus
