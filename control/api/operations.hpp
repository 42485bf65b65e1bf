// The API's routes, which a host and a coordinator share. docs/openapi.json describes them.
#pragma once

#include <tactus/control/support/keys.hpp>

namespace tactus::detail {

enum class Operation : std::uint8_t {
    health,
    readiness,
    metrics,

    status,
    list_maps,
    list_games,
    reload,
    list_hosts,
    list_shards,
    cordon,
    drain,

    create_match,
    join,
    list_matches,
    find_player,
    list_recordings,
    get_recording,
    // Routes about one match, which only its host can answer while it runs.
    get_match,
    end_match,
    issue_ticket,
    admit_spectator,
    list_players,
    get_level,
    get_world,
    get_profile,
    start_profile,
    stop_profile,
    kick,
    command,
    move,

    past_matches,
    match_history,
    events,
    sessions,
    outbox,

    // Between the members of a cluster.
    resume,
    arrive,
    join_on_host,
    rejoin,
    confirm_seats,
};

struct Endpoint {
    std::string_view method;
    std::string_view path;  ///< A name in braces stands for one segment.
    Scope scope;
    Operation operation;
};

inline constexpr auto endpoints = std::to_array<Endpoint>({
    {"GET", "/healthz", Scope::anyone, Operation::health},
    {"GET", "/readyz", Scope::anyone, Operation::readiness},
    {"GET", "/metrics", Scope::anyone, Operation::metrics},
    {"GET", "/v1/status", Scope::read, Operation::status},
    {"GET", "/v1/maps", Scope::read, Operation::list_maps},
    {"GET", "/v1/games", Scope::read, Operation::list_games},
    {"POST", "/v1/reload", Scope::operate, Operation::reload},
    {"GET", "/v1/hosts", Scope::read, Operation::list_hosts},
    {"GET", "/v1/hosts/{host}/shards", Scope::read, Operation::list_shards},
    {"POST", "/v1/cordon", Scope::operate, Operation::cordon},
    {"POST", "/v1/drain", Scope::operate, Operation::drain},
    {"GET", "/v1/matches", Scope::read, Operation::list_matches},
    {"POST", "/v1/matches", Scope::backend, Operation::create_match},
    {"POST", "/v1/join", Scope::backend, Operation::join},
    {"GET", "/v1/players/{player}", Scope::read, Operation::find_player},
    {"GET", "/v1/matches/{id}", Scope::read, Operation::get_match},
    {"DELETE", "/v1/matches/{id}", Scope::backend, Operation::end_match},
    {"POST", "/v1/matches/{id}/tickets", Scope::backend, Operation::issue_ticket},
    {"POST", "/v1/matches/{id}/spectators", Scope::backend, Operation::admit_spectator},
    {"GET", "/v1/matches/{id}/players", Scope::read, Operation::list_players},
    {"GET", "/v1/matches/{id}/level", Scope::read, Operation::get_level},
    {"GET", "/v1/matches/{id}/world", Scope::read, Operation::get_world},
    {"GET", "/v1/matches/{id}/profile", Scope::read, Operation::get_profile},
    {"POST", "/v1/matches/{id}/profile", Scope::backend, Operation::start_profile},
    {"DELETE", "/v1/matches/{id}/profile", Scope::backend, Operation::stop_profile},
    {"POST", "/v1/matches/{id}/kick", Scope::backend, Operation::kick},
    {"POST", "/v1/matches/{id}/commands", Scope::backend, Operation::command},
    {"POST", "/v1/matches/{id}/move", Scope::operate, Operation::move},
    {"GET", "/v1/history", Scope::read, Operation::past_matches},
    {"GET", "/v1/matches/{id}/history", Scope::read, Operation::match_history},
    {"GET", "/v1/matches/{id}/events", Scope::read, Operation::events},
    {"GET", "/v1/matches/{id}/sessions", Scope::read, Operation::sessions},
    {"GET", "/v1/matches/{id}/recordings", Scope::read, Operation::list_recordings},
    {"GET", "/v1/recordings/{name}", Scope::read, Operation::get_recording},
    {"GET", "/v1/outbox", Scope::backend, Operation::outbox},
    {"POST", "/peer/v1/matches/{id}/resume", Scope::peer, Operation::resume},
    {"POST", "/peer/v1/matches/{id}/arrivals", Scope::peer, Operation::arrive},
    {"POST", "/peer/v1/join", Scope::peer, Operation::join_on_host},
    {"POST", "/peer/v1/matches/{id}/rejoin", Scope::peer, Operation::rejoin},
    {"POST", "/peer/v1/matches/{id}/seats", Scope::peer, Operation::confirm_seats},
});

}  // namespace tactus::detail
