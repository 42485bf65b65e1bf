// The routes that only look at a host's matches.
#pragma once

#include <tactus/control/host/routes/match_answers.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct QueryRoutes {
    const MatchAnswers& answers;
    const LiveMatches& matches;
    const SeatIndex& seat_index;

    /// It lists the `waiting` worlds too, since a backend that finds no world makes one.
    HttpResponse list_matches(const Call& call, std::span<const MatchRecord> waiting) const;
    HttpResponse find_player(const Call& call) const;
    HttpResponse get_match(const Call& call) const;
    HttpResponse list_players(const Call& call) const;
    HttpResponse get_level(const Call& call) const;
    HttpResponse get_world(const Call& call) const;
};

}  // namespace tactus::detail
