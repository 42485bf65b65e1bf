// The inputs in one packet: those of a few consecutive steps, newest first. All are the same size,
// so a server skips the repeats that it already has without decoding them.
#pragma once

#include <tactus/sim/world/step_input.hpp>

namespace tactus::detail {

/// An input and its view, as encoded in a packet.
using EncodedInput = std::array<std::uint8_t, max_input_bytes + 4>;

/// A view may reach this many steps back, and extrapolate to just under four times its span.
inline constexpr std::int64_t max_view_age = 1023;
inline constexpr int max_view_fraction = 4 * fraction_parts - 1;

inline std::size_t encoded_input_bytes(const MessageType& type) {
    return 4 + type.max_bytes();
}

EncodedInput encode_input(const MessageType& type, Step step, const void* input, const View& view);

/// False if a value is outside its declared range.
inline bool decode_input(const MessageType& type, Step step, Bytes encoded, void* input,
                         View& view) {
    ByteReader in(encoded);
    const std::uint32_t packed = in.u32();
    view.from = step - (packed & max_view_age);
    view.to = view.from + (packed >> 10 & max_view_age);
    view.fraction = static_cast<std::uint16_t>(packed >> 20);
    view.rejected = false;
    view.clamped_steps = 0;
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
