// One player's travel from this match to another.
#pragma once

#include <tactus/core/time.hpp>
#include <tactus/net/protocol/ticket.hpp>

namespace tactus::detail {

/// Where a player has gone.
struct TravelDestination {
    SeatGrant grant;
    std::uint8_t shard = 0;

    /// The client is not told the way until a checkpoint has made the journey safe from a crash.
    bool withheld = false;
};

/// Tells a seat's journeys apart, and puts them in order. A seat starts at most one in a step, and
/// a match that goes back to an earlier step does so under a later epoch.
struct JourneyId {
    std::uint32_t epoch = 0;
    Step step;

    friend bool operator==(const JourneyId&, const JourneyId&) = default;
};

struct Journey {
    /// Of the occupant who set out, so that the seat's next does not inherit the journey. Zero if
    /// nobody has, or they were turned back.
    std::uint64_t serial = 0;
    TravelDestination destination{};  ///< Set once they have left.

    /// None unless an answer is awaited. It is not saved, so no answer fits a restored journey.
    std::optional<JourneyId> id{};
};

/// The serial of the seat that is reserved for a journey. It is marked as a traveller's, and names
/// the old seat and the journey, so that a destination knows all three from its roster alone.
std::uint64_t arrival_serial(const SeatGrant& from, JourneyId journey);
bool is_arrival_serial(std::uint64_t serial);

/// Whether both are arrival serials from one seat, and the first is of a later journey.
bool is_later_arrival(std::uint64_t serial, std::uint64_t other);

}  // namespace tactus::detail
