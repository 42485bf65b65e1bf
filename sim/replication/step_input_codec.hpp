// Encodes each step input against the one before: what a recording keeps, and what lockstep and
// rollback send. docs/recordings.md has the format.
//
// Both ends keep each player's last input and how it was moving, so a control that is held, or
// turning steadily, costs almost nothing. A view is written only if the step used it for lag
// compensation.
#pragma once

#include <tactus/sim/world/step_input.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

class StepInputCodec {
public:
    /// The map must outlive it.
    explicit StepInputCodec(const Map& map);

    /// The most that `encode` writes.
    static std::size_t longest_encoding(const Map& map);

    /// Call it during a step that uses this player's view, so that `encode` writes the view.
    void note_view(Seat seat);

    /// Call it after the step. It does not allocate.
    void encode(const StepInput& step_input, ByteWriter& out);

    /// Makes `step_input` the one for the step after the world's. Bytes that no match could have
    /// written for that world fail the reader, and the codec is then of no use until it is
    /// restored.
    void decode(ByteReader& in, const World& world, StepInput& step_input);

    /// The game's Input struct in the last step input.
    const void* last_input(Seat seat) const { return &inputs_[seat.index * input_size_]; }

    /// Starts again from inputs at rest.
    void reset();

    // The codec's state, for a reader who joins part of the way through.
    std::size_t saved_room() const { return 2 * sizeof(Code) * velocities_.size(); }
    void save(ByteWriter& out) const;
    void restore(ByteReader& in);

private:
    /// One scalar of the input.
    struct Control {
        std::uint32_t offset = 0;
        Scalar scalar = Scalar::i32;
        int unused_bits = 0;  ///< High bits that the scalar lacks.
        int shift = 0;        ///< Low bits that its precision mostly leaves at zero.
        /// All ones if it has many values, and so is predicted to keep its velocity. Else zero.
        Code velocity_mask = 0;
        Column exact;
        Code at_rest = 0;

        Code wrap(std::uint32_t value) const {
            return static_cast<Code>(value << unused_bits) >> unused_bits;
        }
        bool accepts(Code value) const { return value == at_rest || exact.accepts(value); }
    };

    void encode_inputs(const StepInput& step_input, ByteWriter& out);
    void encode_views(const StepInput& step_input, ByteWriter& out);
    void decode_inputs(ByteReader& in);
    void decode_views(ByteReader& in, StepInput& step_input) const;

    const Map* map_;
    std::size_t input_size_;
    std::vector<Control> controls_;
    std::vector<std::uint8_t> inputs_;
    /// By seat and control: the last change of a continuous control.
    std::vector<Code> velocities_;
    std::vector<std::uint8_t> coded_;  ///< One step's inputs, on their way out.
    std::vector<Seat> looked_;
    std::vector<bool> has_looked_;
};

}  // namespace tactus::detail
