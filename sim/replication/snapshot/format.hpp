// The layout of a snapshot: a header, then groups. A group names some slots of one block and says
// the same thing of them all. docs/protocol.md has the byte layout.
#pragma once

#include <tactus/core/limits.hpp>
#include <tactus/core/time.hpp>
#include <tactus/sim/schema/kind.hpp>

namespace tactus::detail {

/// When the tick interval changes, a client eases its render delay by this share of passing time.
inline constexpr int render_delay_slew_percent = 10;

struct SnapshotHeader {
    std::uint8_t tick = 0;  ///< Low bits. Baselines are named by how many ticks back they are.
    Step step;
    Duration phase{};     ///< How long after the step's time it was sent.
    Duration interval{};  ///< The longest gap to expect between the coming snapshots.

    /// Set while clients may send lean inputs: ticks fall this long after the step's time, and
    /// every `interval` from there. It travels in a frame of its own.
    std::optional<Duration> tick_phase{};

    static constexpr Duration phase_unit = 250us;

    void write(ByteWriter& out) const {
        out.u32(tick | static_cast<std::uint64_t>(step.number) << 8);
        out.u24(std::clamp<std::int64_t>(phase / phase_unit, 0, 255) | interval / 1ms << 8);
    }

    static SnapshotHeader read(ByteReader& in, Step nearby);
};

/// Why a group's slots come without a record.
enum class Absence : std::uint8_t {
    destroyed,
    out_of_view,
    withheld,  ///< Still there, but out of date: leave them out of the checksums that follow.
};
inline constexpr int absence_count = 3;

struct GroupHeader {
    /// Values of `type`. A type below `detail_count` is a group of records at that Detail.
    static constexpr int absences = detail_count;
    static constexpr int checksums = detail_count + 1;

    int block = 0;
    int type = 0;
    int argument = 0;  ///< A baseline's age (0: none), an Absence, or a count of checksums.

    void write(ByteWriter& out) const {
        out.varint(static_cast<std::uint32_t>(block));
        out.u8(static_cast<unsigned>(type << 5 | argument));
    }

    static GroupHeader read(ByteReader& in) {
        const auto block = static_cast<int>(in.varint() & 0xffffff);
        const int rest = in.u8();
        return {block, rest >> 5, rest & 31};
    }
};
static_assert(baseline_ticks == 32, "a baseline's age has five bits");

/// The most that a group's header and slot mask take.
inline constexpr std::size_t max_group_overhead = 2 + 1 + 9;

/// Writes a set of slots in the shortest of four forms: one slot, a list, all but a list, or the
/// bits themselves.
void write_slot_mask(ByteWriter& out, std::uint64_t mask);
std::uint64_t read_slot_mask(ByteReader& in);

}  // namespace tactus::detail
