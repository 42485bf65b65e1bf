// What the API is asked, as far as it can be checked without knowing the game.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/storage/checkpoints/match_options.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/core/ids.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// The request's Idempotency-Key. Empty if it has none.
std::string read_idempotency_key(const HttpRequest& request);

/// JSON, equal for bodies that differ only in order and spacing.
std::string fingerprint_of(const Json& body);

HttpError key_used_for_another_body();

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
    MatchOptions options{};
    bool is_exclusive = false;  ///< Nobody in the roster may hold a seat in another match.

    std::string idempotency_key;
    std::string fingerprint;

    static MatchRequest read(const HttpRequest& request);
    static MatchRequest read(const HttpRequest& request, const Body& body);

    std::vector<std::string> players() const;

    /// Throws a 422 if the key came first with another body.
    void check_repeats(const std::string& first_fingerprint) const;
};

/// How a party is put on teams. A player's own `team` comes first.
struct TeamRequest {
    bool is_same_team = false;
    int teams = 0;  ///< The seats are shared evenly among this many. Zero: teams have no size.
};

struct JoinRequest {
    /// The party, and the match that is made for it if no running one will do.
    MatchRequest match;
    TeamRequest teams;

    static JoinRequest read(const HttpRequest& request);

    /// Whether the zone is the one that was named, if any, and near enough.
    bool allows_zone(const std::string& zone) const;

    /// Whether a match with these options is of the sort that was asked for.
    bool allows(const MatchOptions& options, bool is_persistent) const;
};

/// Items in one page of any listing.
inline constexpr std::size_t default_page = 100;
inline constexpr std::size_t max_page = 1000;

/// The tags in a query's `tag`.
Tags read_tag_query(const HttpRequest& request);

/// A page of GET /v1/matches.
struct PageRequest {
    MatchId after;
    std::size_t limit = 0;
    std::optional<MatchState> status{};  ///< None: any that has not ended.
    std::string map{};
    Tags tags{};

    static PageRequest read(const HttpRequest& request);

    bool is_for_past_matches() const { return status && is_final(*status); }
    bool allows(MatchState state) const { return status ? state == *status : !is_final(state); }
    bool allows(const std::string& its_map, const Tags& its_tags) const {
        return (map.empty() || map == its_map) && has_all(its_tags, tags);
    }
};

/// By its id, or by an address that players reach it at.
bool is_called(const HostLease& host, std::string_view name);

}  // namespace tactus::detail
