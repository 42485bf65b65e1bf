// A recording of all that the players of one full match sent, for feeding shards from memory.
#pragma once

#include <map>
#include <vector>

#include <tactus/match/settings.hpp>
#include <tactus/net/protocol/wire.hpp>

namespace tactus::detail::bench {

struct Tape {
    /// A data packet before it was encrypted.
    struct Packet {
        Seat seat;
        std::uint16_t size = 0;  ///< Without its tag.
        std::uint32_t offset = 0;
    };

    HostedMap hosted;
    std::uint64_t seed = 1;
    std::vector<std::uint8_t> bytes;
    /// What arrived in each millisecond from the match's first tick on.
    std::vector<std::vector<Packet>> arrivals;
    std::map<Step, std::uint64_t> world_hashes;

    Duration length() const { return std::ssize(arrivals) * 1ms; }
};

/// Fills the map with full bots, whose round trips are spread from 20 to 200 ms.
Tape record_match(const HostedMap& hosted, Duration length);

/// With `default_sizes` its map leaves the event buffer and the room for pickups as they are by
/// default.
Tape record_arena(Duration length, bool default_sizes = false);

}  // namespace tactus::detail::bench
