// The identifiers of matches, seats and entities.
#pragma once

#include <compare>
#include <cstdint>

namespace tactus {

/// A player's place in a match, counted from 0. The default is nobody.
struct Seat {
    static constexpr std::uint16_t nobody = 0xffff;

    std::uint16_t index = nobody;

    /// What a game's `leave` hook is told. The numbers are stored.
    enum class LeaveReason : std::uint8_t {
        unknown,
        left,        ///< The player said goodbye.
        timed_out,   ///< They were away for longer than the map holds a seat.
        kicked,      ///< By the game or by the backend.
        eliminated,  ///< On a map where the eliminated do not watch.
        travelled,
        client_error,  ///< Their client broke the protocol, or could not load the map.
        not_needed,    ///< A server bot, which makes way for a person.
    };

    constexpr explicit operator bool() const { return index != nobody; }
    friend constexpr auto operator<=>(Seat, Seat) = default;
};

constexpr Seat seat_at(std::integral auto index) {
    return {static_cast<std::uint16_t>(index)};
}

/// Identifies an entity. The generation tells it from others that have used its slot, so a stale id
/// finds nothing. The default is no entity.
struct EntityId {
    std::uint16_t slot = 0;
    std::uint16_t generation = 0;

    constexpr explicit operator bool() const { return generation != 0; }
    friend constexpr auto operator<=>(EntityId, EntityId) = default;
};

}  // namespace tactus

namespace tactus::detail {

struct MatchId {
    std::uint64_t value = 0;

    friend constexpr auto operator<=>(MatchId, MatchId) = default;
};

/// A spectator has no seat. Tickets and connection ids give a spectator a seat index from this one
/// up, above every real seat.
inline constexpr int first_spectator = 0x8000;

constexpr bool is_spectator(Seat seat) {
    return seat && seat.index >= first_spectator;
}

}  // namespace tactus::detail
