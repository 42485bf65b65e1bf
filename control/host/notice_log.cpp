#include <fmt/core.h>

#include <tactus/control/host/notice_log.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

/// The ordinary comings and goings of 640,000 players would drown all else.
LogLevel level_of(const Notice& notice) {
    using enum Notice::Kind;
    using enum DisconnectReason;
    if (notice.kind == flagged || notice.kind == desync || notice.kind == stalled ||
        notice.kind == spawn_refused) {
        return LogLevel::warning;
    }
    const bool routine = notice.kind == connected || notice.reason == left ||
                         notice.reason == match_ended || notice.reason == server_shutdown;
    return routine ? LogLevel::debug : LogLevel::info;
}

std::string what_happened(const Notice& notice) {
    switch (notice.kind) {
        case Notice::Kind::connected: return "connected from " + to_string(notice.address);
        case Notice::Kind::reconnected: return "reconnected from " + to_string(notice.address);
        case Notice::Kind::roamed: return "moved to " + to_string(notice.address);
        case Notice::Kind::disconnected:
            return fmt::format("disconnected: {}", explain(notice.reason));
        case Notice::Kind::seat_released:
            return fmt::format("lost the seat: {}", explain(notice.reason));
        case Notice::Kind::flagged:
            return "flagged: claims views older than the round trip explains";
        default:
            return notice.desync.kind.empty()
                       ? "desync: its checksum is not the server's; sending the whole state"
                       : fmt::format("desync in {} {}:{}, field {}; resynchronising",
                                     notice.desync.kind, notice.desync.entity.slot,
                                     notice.desync.entity.generation, notice.desync.field);
    }
}

}  // namespace

void log(const Notice& notice) {
    if (is_logged(level_of(notice))) {
        log(level_of(notice), describe(notice));
    }
}

std::string describe(const Notice& notice) {
    if (notice.kind == Notice::Kind::stalled) {
        return fmt::format("match {}: the shard stalled, and {} ms of play were skipped",
                           to_string(notice.match), notice.skipped / 1ms);
    }
    if (notice.kind == Notice::Kind::logged) {
        return fmt::format(
            "match {} step {}: {}{}", to_string(notice.match), notice.step.number,
            string_literal(notice.line.view()),
            notice.lines_dropped > 0
                ? fmt::format(" ({} lines before it were dropped)", notice.lines_dropped)
                : "");
    }
    if (const EntityKind* kind = notice.full_kind) {
        return fmt::format(
            "match {}: a {} was not spawned, because {}", to_string(notice.match), kind->name,
            kind->per_seat > 0
                ? fmt::format("its seat already owns {}, which is the kind's per_seat",
                              kind->per_seat)
                : fmt::format("there is no room; raise capacity.{}", kind->name));
    }
    return fmt::format("match {} seat {} {}: {}", to_string(notice.match), notice.seat.index,
                       string_literal(notice.player.view()), what_happened(notice));
}

}  // namespace tactus::detail
