// What the API is asked, as far as it can be checked without knowing the game.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/control/cluster/placement.hpp>
#include <tactus/core/ids.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

struct SeatRequest {
    std::string player;
    int team = 0;
    std::optional<std::string> data;  ///< JSON, for the game's Luggage.

    static SeatRequest read(const Body& body);
};

struct ForkRequest {
    std::string recording;
    std::optional<Step> step;  ///< The checkpoint at or before it. None: the last.
};

struct MatchRequest {
    PlacementRequest placement;
    bool is_endless = false;
    std::optional<int> fill_to;
    std::vector<SeatRequest> roster;
    std::optional<ForkRequest> fork;

    std::string idempotency_key;
    std::string fingerprint;  ///< JSON, equal for bodies that differ only in order and spacing.

    static MatchRequest read(const HttpRequest& request);

    /// Throws a 422 if the key came first with another body.
    void check_repeats(const std::string& first_fingerprint) const;
};

/// Items in one page of any listing.
inline constexpr std::size_t default_page = 100;
inline constexpr std::size_t max_page = 1000;

struct PageRequest {
    MatchId after;
    std::size_t limit = 0;

    static PageRequest read(const HttpRequest& request);
};

/// By its id, or by an address that players reach it at.
bool is_called(const HostLease& host, std::string_view name);

}  // namespace tactus::detail
