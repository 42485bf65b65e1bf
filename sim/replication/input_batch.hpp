// The inputs in one packet: those of a few consecutive steps, newest first. All are the same size,
// so a server skips the repeats that it already has without decoding them.
#pragma once

#include <tactus/sim/world/step_input.hpp>

namespace tactus::detail {

inline constexpr std::size_t encoded_view_bytes = 4;

/// An input and its view, as encoded in a packet.
using EncodedInput = std::array<std::uint8_t, encoded_view_bytes + max_input_bytes>;

/// A view may reach this many steps back, and extrapolate to just under four times its span.
inline constexpr std::int64_t max_view_age = 1023;
inline constexpr int max_view_fraction = 4 * fraction_parts - 1;

inline std::size_t encoded_input_bytes(const MessageType& type) {
    return encoded_view_bytes + type.max_bytes();
}

EncodedInput encode_input(const MessageType& type, Step step, const void* input, const View& view);

/// The view with which an encoded input begins. It is not valid if it ends after the step.
inline View decode_view(Step step, Bytes encoded) {
    const auto packed = load<std::uint32_t>(encoded.data());
    const Step from = step - (packed & max_view_age);
    return {from, from + (packed >> 10 & max_view_age), static_cast<std::uint16_t>(packed >> 20)};
}

/// False if a value is outside its declared range.
inline bool decode_input(const MessageType& type, Step step, Bytes encoded, void* input,
                         View& view) {
    if (encoded.size() < encoded_view_bytes) {
        return false;
    }
    view = decode_view(step, encoded);
    ByteReader in(encoded.subspan(encoded_view_bytes));
    type.decode(in, input);
    return in.ok() && view.to <= step;
}

struct InputBatch {
    static constexpr std::size_t max_inputs = 12;

    Step newest;
    std::size_t input_bytes = 0;
    Bytes inputs;

    int count = 0;

    /// The input for step `newest - age`.
    Bytes at(int age) const { return inputs.subspan(age * input_bytes, input_bytes); }

    /// The caller appends the encoded inputs.
    static void begin(Step newest, ByteWriter& out) { out.u16(newest.number); }

    static std::optional<InputBatch> read(const MessageType& type, Bytes bytes, Step nearby) {
        ByteReader in(bytes);
        const Step newest{static_cast<std::int64_t>(expand_low_bits(in.u16(), 16, nearby.number))};
        const std::size_t each = encoded_input_bytes(type);
        // Older cores divide much faster in 32 bits.
        const std::size_t count =
            static_cast<std::uint32_t>(in.rest().size()) / static_cast<std::uint32_t>(each);
        if (count == 0 || count > max_inputs || count * each != in.rest().size()) {
            return {};
        }
        return InputBatch{newest, each, in.rest(), static_cast<int>(count)};
    }
};

}  // namespace tactus::detail
