#include <fmt/core.h>

#include <tactus/control/host/routes/game_data.hpp>
#include <tactus/control/host/routes/roster.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

std::vector<PlayerInfo> roster_from(const MatchRequest& wanted, const Map& map) {
    if (std::ssize(wanted.roster) > map.seats()) {
        throw HttpError(400, fmt::format("the roster has {} players, and the map has {} seats",
                                         wanted.roster.size(), map.seats()));
    }
    std::vector<PlayerInfo> roster;
    roster.reserve(wanted.roster.size());
    for (const SeatRequest& seat : wanted.roster) {
        roster.push_back(player_from(seat, map.game()));
    }
    return roster;
}

/// Its top bit is clear, so that it is never taken for a traveller's.
std::uint64_t new_serial() {
    return secure_random<std::uint64_t>() >> 1 | 1;
}

HttpResponse seat_in_doubt() {
    return problem(409,
                   "the player may be travelling to this match; their old ticket leads to "
                   "wherever they are, or ask again when the seat kept for them has lapsed");
}

}  // namespace tactus::detail
