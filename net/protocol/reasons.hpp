// Why a connection ended and why a datagram was dropped. A DisconnectReason's number is on the
// wire; the names of both are metric labels.
#pragma once

#include <cstdint>
#include <string_view>

namespace tactus {

enum class DisconnectReason : std::uint8_t {
    unknown = 0,  ///< A reason from a later version.
    left = 1,
    timed_out = 2,
    kicked = 3,
    match_ended = 4,
    server_shutdown = 5,
    replaced = 6,
    not_acknowledging = 7,
    backlog = 8,
    protocol_error = 9,
    wrong_version = 10,
    wrong_build = 11,
    cipher_unsupported = 12,
    unknown_match = 13,
    ticket_expired = 14,
    seat_lost = 15,
    moved = 16,
    no_answer = 17,
    bad_ticket = 18,
    bad_map = 19,
    eliminated = 20,
    travelled = 21,
    match_crashed = 22,
};

/// A sentence for a player or a log.
std::string_view explain(DisconnectReason reason);

}  // namespace tactus

namespace tactus::detail {

inline constexpr int disconnect_reason_count = 23;

constexpr DisconnectReason disconnect_reason_from(std::uint8_t number) {
    return static_cast<DisconnectReason>(number < disconnect_reason_count ? number : 0);
}

std::string_view name_of(DisconnectReason reason);

/// Whether the seat is still held, so that connecting again may work.
constexpr bool can_reconnect(DisconnectReason reason) {
    using enum DisconnectReason;
    return reason == timed_out || reason == not_acknowledging || reason == backlog ||
           reason == moved || reason == travelled;
}

enum class DropReason : std::uint8_t {
    malformed,
    oversized,
    unknown_connection,
    forged,
    replayed,
    rate_limited,
    bad_cookie,
    bad_ticket,
    refused,
    handshake_budget,
    invalid_input,
    invalid_command,
    handoff_full,
};
inline constexpr int drop_reason_count = 13;

std::string_view name_of(DropReason reason);

}  // namespace tactus::detail
