// The sections that a match records, and a recording's file keeps. docs/recordings.md has the
// layouts. All views point into the bytes that were read.
#pragma once

#include <tactus/match/recording/chain.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail {

struct RecordingSection {
    /// The numbers are stored.
    enum class Kind : std::uint8_t {
        opening = 1,     ///< A checkpoint that no recorded steps lead up to.
        checkpoint = 2,  ///< A checkpoint that follows from the steps before it.
        steps = 3,
    };

    static constexpr std::size_t header_bytes = 1 + 8 + 4;

    Kind kind = Kind::opening;
    Step step;  ///< The checkpoint's step, or the last step of the run.
    Bytes body;

    static RecordingSection read(ByteReader& in) {
        return {
            static_cast<Kind>(in.u8()), {static_cast<std::int64_t>(in.u64())}, in.bytes(in.u32())};
    }
};

/// An event that the game put into the chain.
struct Landmark {
    Step step;
    std::string_view name;
    Bytes message;  ///< Its type's index, then its fields.
    Bytes entry;    ///< All of the above, as the chain takes it.

    static void write(Step step, const GameType& game, int type, const void* event,
                      ByteWriter& out);
    static Landmark read(ByteReader& in);

    static constexpr std::size_t longest_name = 64;
    using Buffer = std::array<std::uint8_t, 32 + longest_name + max_message_bytes>;
};

/// A run of step inputs, and what they led to.
struct RecordedSteps {
    std::uint32_t count = 0;
    std::uint64_t world_hash = 0;  ///< After the last step.
    Bytes steps;
    Bytes landmarks;

    static std::optional<RecordedSteps> read(Bytes body);
};

/// All that a replay or a fork needs to start at a step. The step inputs after it are encoded
/// starting from inputs at rest.
struct RecordedCheckpoint {
    Chain before;      ///< The chain as it was before this checkpoint's link.
    Bytes world;       ///< The start of `simulation`.
    Bytes simulation;  ///< The world, then its rewind buffer.
    std::vector<std::pair<Seat, std::string_view>> names;

    static std::optional<RecordedCheckpoint> read(Bytes body);

    Digest link() const;
    std::string_view name_at(Seat seat) const;
    std::optional<Problem> restore(Simulation& into) const;
};

}  // namespace tactus::detail
