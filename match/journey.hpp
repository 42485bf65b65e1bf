// One player's travel from this match to another.
#pragma once

#include <tactus/net/protocol/ticket.hpp>

namespace tactus::detail {

/// Where a player has gone.
struct TravelDestination {
    SeatGrant grant;
    std::uint8_t shard = 0;

    /// The client is not told the way until a checkpoint has made the journey safe from a crash.
    bool withheld = false;
};

struct Journey {
    /// Of the occupant who set out, so that the seat's next does not inherit the journey. Zero if
    /// nobody has, or they were turned back.
    std::uint64_t serial = 0;
    TravelDestination destination{};  ///< Set once they have left.
};

}  // namespace tactus::detail
