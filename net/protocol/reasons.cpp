#include <array>

#include <tactus/net/protocol/reasons.hpp>

namespace tactus::detail {
namespace {

struct Wording {
    std::string_view name;
    std::string_view sentence;
};

constexpr std::array<Wording, disconnect_reason_count> disconnects{{
    {"unknown", "the server gave a reason that this version does not know"},
    {"left", "the player left the match"},
    {"timed_out", "nothing was heard for too long"},
    {"kicked", "the player was removed from the match"},
    {"match_ended", "the match is over"},
    {"server_shutdown", "the server is shutting down"},
    {"replaced", "the same player connected from somewhere else"},
    {"not_acknowledging", "the client stopped acknowledging the server's packets"},
    {"backlog", "the client fell too far behind with events"},
    {"protocol_error", "the other side broke the protocol"},
    {"wrong_version", "the client and the server speak different protocol versions"},
    {"wrong_build", "the client and the server were built from different versions of the game"},
    {"cipher_unsupported", "the server cannot use the client's cipher"},
    {"unknown_match", "the server has no such match; it may have ended"},
    {"ticket_expired", "the ticket was not used in time"},
    {"seat_lost", "the player was away too long and the seat was given up"},
    {"moved", "the match has moved to another address"},
    {"no_answer", "no server answered at the ticket's addresses"},
    {"bad_ticket", "the ticket is damaged, or is not a ticket"},
    {"bad_map", "the map that the server sent could not be loaded"},
    {"eliminated", "the player is out of the match"},
    {"travelled", "the player has gone on to another match"},
    {"match_crashed", "the match was lost with its server, and could not be recovered"},
}};

constexpr std::array<std::string_view, drop_reason_count> drops{
    "malformed",     "oversized",       "unknown_connection", "forged",  "replayed",
    "rate_limited",  "bad_cookie",      "bad_ticket",         "refused", "handshake_budget",
    "invalid_input", "invalid_command", "handoff_full"};

}  // namespace

std::string_view name_of(DisconnectReason reason) {
    return disconnects[static_cast<int>(reason)].name;
}

std::string_view name_of(DropReason reason) {
    return drops[static_cast<int>(reason)];
}

}  // namespace tactus::detail

std::string_view tactus::explain(DisconnectReason reason) {
    return detail::disconnects[static_cast<int>(reason)].sentence;
}
