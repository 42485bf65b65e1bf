// Running totals of the bits on the wire, by what they said.
#pragma once

#include <tactus/profile/netcode_profile.hpp>
#include <tactus/sim/world/game_type.hpp>

namespace tactus::detail {

struct BitTally {
    std::uint64_t bits = 0;
    std::uint64_t count = 0;

    /// One more of them, of this size.
    void add_bytes(std::size_t bytes) {
        bits += 8 * std::uint64_t{bytes};
        count += bytes > 0 ? 1 : 0;
    }
};

/// What a packet has besides the game's own data.
enum class Overhead : std::uint8_t {
    packet_headers,  ///< With the acknowledgements and the cipher's tag.
    frame_headers,   ///< With the frames that only steer the connection.
    snapshot_headers,
    checksums,
    feed,
    map,
    /// Stream bytes whose message is unknown: they came out of order, or began before the count.
    stream,
    pieces,  ///< Of a snapshot, if they were sent twice or never became whole.
    profile,
};
inline constexpr std::size_t overhead_count = 9;

/// Sized once, so that neither counting nor copying one over another allocates.
struct TrafficTallies {
    struct OfKind {
        /// Group headers, slot masks, removals and each record's end. It counts records.
        BitTally framing;
        /// By index in the layout's fields. The first stands for all of the entity's header.
        std::vector<BitTally> fields;
    };

    struct OneWay {
        std::vector<BitTally> messages;  ///< By type of event, or of command.
        std::array<BitTally, overhead_count> overheads{};

        BitTally& operator[](Overhead part) { return overheads[static_cast<std::size_t>(part)]; }
    };

    explicit TrafficTallies(const GameType& game_type);

    /// Sets the profile's packets and traffic.
    void describe(NetcodeProfile& profile) const;

    const GameType* game;
    std::vector<OfKind> kinds;
    std::uint64_t inputs = 0;  ///< With their repeats. All are the same size.
    OneWay down;
    OneWay up;
};

}  // namespace tactus::detail
