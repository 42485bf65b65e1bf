// The players whom a match's game has sent to other maps, and those who come from them. The control
// plane reserves a seat with `expect`, answers with `finish`, and reports back with `settle`.
#pragma once

#include <tactus/match/seats.hpp>

namespace tactus::detail {

class Journeys {
public:
    Journeys(const MatchContext& context, const TickScheduler& scheduler, Seats& seats)
        : context_(context),
          scheduler_(scheduler),
          seats_(seats),
          journeys_(context.map().seats()),
          confirmed_arrivals_(context.map().seats()) {}

    /// From the game. It is ignored until the game has heard how the player's last journey ended.
    void begin(Seat seat, std::string_view map, const void* luggage);

    /// The journey for which the holder of the grant awaits an answer, if there is one.
    std::optional<JourneyId> current(const SeatGrant& from) const;

    /// The answer to a TravelRequest: the player's seat elsewhere, or none if they must stay. True
    /// if they have now left. An answer to any journey but the current one changes nothing.
    bool finish(const SeatGrant& from, JourneyId journey,
                const std::optional<TravelDestination>& to, Instant now);

    /// Lets the client be told of a destination that was withheld.
    void reveal(const SeatGrant& from);

    /// Where the holder of the grant has gone. Null if they have not travelled.
    const TravelDestination* destination_of(const SeatGrant& from) const;

    /// When a restored match starts. No answer will come to the old owner's requests.
    void turn_all_back();

    /// Reserves a seat for a traveller to this match, in place of any that an earlier journey of
    /// theirs left behind. None if there is no room, or their name is taken.
    std::optional<SeatGrant> expect(const PlayerInfo& player, std::uint64_t serial, Instant now);

    /// Says whether the traveller for whom a seat was reserved left their old match. If not, the
    /// seat is freed.
    void settle(std::uint64_t serial, bool has_left, Instant now);

    /// Whether the player's seat is for a journey that may not have happened. No ticket may be
    /// issued for it, since its luggage may still be in the old match too.
    bool is_in_doubt(std::string_view player_name) const;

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

    /// By seat, the serial of a traveller who is known to have left their old match. It is not
    /// saved, so after a restore only the token from that match leads to an unused seat.
    std::vector<std::uint64_t> confirmed_arrivals_;
};

}  // namespace tactus::detail
