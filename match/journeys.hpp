// The players whom a match's game has sent to other maps. The control plane finds each a seat
// there, and answers through `finish`.
#pragma once

#include <tactus/match/seats.hpp>

namespace tactus::detail {

class Journeys {
public:
    Journeys(const MatchContext& context, const TickScheduler& scheduler, Seats& seats)
        : context_(context),
          scheduler_(scheduler),
          seats_(seats),
          journeys_(context.map().seats()) {}

    /// From the game. A player who is already on their way is left to it.
    void begin(Seat seat, std::string_view map, const void* luggage);

    /// The answer to a TravelRequest: the player's seat elsewhere, or none if they must stay. False
    /// if the player has meanwhile lost their seat here.
    bool finish(const SeatGrant& from, const std::optional<TravelDestination>& to, Instant now);

    /// Lets the client be told of a destination that was withheld.
    void reveal(const SeatGrant& from);

    /// Where the holder of the grant has gone. Null if they have not travelled.
    const TravelDestination* destination_of(const SeatGrant& from) const;

    /// When a restored match starts. No answer will come to the old owner's requests.
    void turn_all_back();

    /// By seat, for a checkpoint.
    std::span<Journey> all() { return journeys_; }
    std::span<const Journey> all() const { return journeys_; }

private:
    bool is_waiting(Seat seat) const;
    void turn_back(Seat seat, Step step);

    const MatchContext& context_;
    const TickScheduler& scheduler_;
    Seats& seats_;
    std::vector<Journey> journeys_;
};

}  // namespace tactus::detail
