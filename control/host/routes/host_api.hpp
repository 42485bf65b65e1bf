// The API as a host gives it, for its own matches. docs/http-api.md describes the routes.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <tactus/control/api/router.hpp>
#include <tactus/control/host/matches/migrator.hpp>
#include <tactus/control/host/matches/travel_service.hpp>
#include <tactus/replay/recording.hpp>

namespace tactus::detail {

struct ForkRequest;
struct MatchRequest;

/// Any thread may call it.
class HostApi {
public:
    struct Parts : MatchLifecycle::Parts {
        MatchLifecycle& lifecycle;
        Migrator& migrator;
        TravelService& travel;
        const LiveKeys& keys;
        std::function<std::string()> metrics;
        std::function<int()> reload;  ///< Returns how many matches it retuned.
    };

    explicit HostApi(Parts parts) : parts_(std::move(parts)) {}

    HttpResponse answer(const Call& call);

    /// From now on it is not ready.
    void begin_shutdown() { is_stopping_ = true; }

private:
    // The host itself, and its peers' calls.
    HttpResponse dispatch(const Call& call);
    HttpResponse readiness();
    HttpResponse reload();
    HttpResponse cordon_or_drain(const Call& call);
    HttpResponse resume(const Call& call);
    HttpResponse arrive(const Call& call);

    // Matches; in host_matches.cpp.
    std::vector<Address> addresses_for(const HttpRequest& request) const;
    nlohmann::ordered_json describe(const Call& call, const MatchSummary& match) const;
    HttpResponse list_matches(const Call& call);
    HttpResponse find_player(const Call& call);
    HttpResponse look_at_match(const Call& call);
    HttpResponse change_match(const Call& call);
    HttpResponse answer_for_absent(const Call& call);

    /// Takes a checkpoint, and throws an HttpError if the match is another host's or may be about
    /// to be. False if it could not be stored for any other reason.
    bool secure_as_owner(const MatchLock& match_lock);

    HttpResponse end_match(const Call& call, const MatchLock& match_lock);
    HttpResponse kick(const Call& call, const MatchLock& match_lock);
    HttpResponse command(const Call& call, const MatchLock& match_lock);
    HttpResponse move(const Call& call, const MatchLock& match_lock);

    // New matches and tickets; in host_tickets.cpp.
    HttpResponse create_match(const Call& call);
    HttpResponse repeat_creation(const Call& call, const MatchRequest& wanted,
                                 const MatchRecord& first);
    HttpResponse seat_roster(const Call& call, const MatchLock& match_lock,
                             std::span<const PlayerInfo> roster, bool is_new);
    HttpResponse issue_ticket(const Call& call, const MatchLock& match_lock);
    HttpResponse admit_spectator(const Call& call, const MatchLock& match_lock);
    std::vector<Route> routes_to(const Call& call, int shard);

    // For those who look on; in host_views.cpp.
    HttpResponse list_shards(const Call& call);
    HttpResponse show_match(const Call& call);

    // Recordings; in host_recordings.cpp.
    HttpResponse list_recordings(const Call& call);
    HttpResponse get_recording(const Call& call);

    /// The checkpoint that a request names, from this host's files or another's.
    Recording::Unpacked origin_of(const ForkRequest& fork, const GameType& game);

    Parts parts_;
    std::atomic<bool> is_stopping_{false};

    /// Requests with one idempotency key take turns, so that none sees a match half made.
    std::array<std::mutex, 64> turns_;
};

}  // namespace tactus::detail
