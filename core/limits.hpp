// The fixed limits of the engine, each with its reason and what happens when it is reached.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tactus::detail {

/// The whole UDP payload. This size passes any IPv6 path unfragmented. Longer datagrams are
/// dropped.
inline constexpr std::size_t max_datagram_bytes = 1200;

/// One byte of each packet steers it to a shard. A config that asks for more is refused.
inline constexpr int max_shards = 256;

/// Players in one match. A map that asks for more is refused.
inline constexpr int max_seats = 4096;

/// Spectators of one match. A map that asks for more is refused.
inline constexpr int max_spectators = 4096;

/// How much of the past a spectator's client keeps to scrub through.
inline constexpr int spectator_seconds = 10;

/// A match's hash chain gains a link this often, in game time. Games may rely on the interval.
inline constexpr int link_seconds = 10;

/// Entities in one world, each kind rounded up to 64: an id has 16 bits for the slot. A map whose
/// world needs more is refused; a spawn into a full kind returns no entity.
inline constexpr int max_slots = 65472;

/// Parents above an entity: a crate on a truck on a ferry has two. A deeper attachment is refused.
inline constexpr int max_attachment_depth = 4;

/// Shapes of other entities that one step of a character takes into account. More are left out.
inline constexpr std::size_t max_blockers = 64;

/// Navmesh polygons that a step's searches may look at. Past it `find_path` gives nothing.
inline constexpr int max_path_work_per_step = 2048;

/// Steps a second. A map outside these is refused.
inline constexpr int min_steps_per_second = 20;
inline constexpr int max_steps_per_second = 128;

/// Seventeen years of steps at the highest rate. A client refuses a later one from a server, so
/// that sums of times cannot overflow.
inline constexpr std::int64_t max_step_number = std::int64_t{1} << 36;

/// How many ticks old a delta's baseline may be. Beyond it an entity is sent whole.
inline constexpr int baseline_ticks = 32;

/// How much of the past lag compensation keeps. An older view is clamped or rejected.
inline constexpr int rewind_seconds = 3;

/// One encoded entity that fits a packet with room to spare. A kind that may need more is large.
inline constexpr std::size_t max_record_bytes = 768;

/// The packets of one snapshot that has large entities. A client acknowledges 32 at a time.
inline constexpr int max_snapshot_pieces = 24;

/// One encoded large entity, which must fit those. A larger kind stops the program at start-up.
inline constexpr std::size_t max_large_record_bytes = 24 << 10;

/// One encoded input; several share a packet. A larger one stops the program at start-up.
inline constexpr std::size_t max_input_bytes = 64;

/// One encoded event or command. A larger one stops the program at start-up.
inline constexpr std::size_t max_message_bytes = 2048;

/// A compiled map, with all its files. A larger one is refused when loaded.
inline constexpr std::size_t max_transfer_bytes = std::size_t{256} << 20;

/// Commands from one player in one step. A map that asks for more is refused.
inline constexpr int max_commands_per_step = 16;

/// What a player carries from one match to another, encoded. A larger struct stops the program at
/// start-up.
inline constexpr std::size_t max_luggage_bytes = 8192;

/// One encoded outbox message, which may hold all that a player carries. A larger struct stops the
/// program at start-up.
inline constexpr std::size_t max_outbox_message_bytes = max_luggage_bytes;

/// One encoded instruction. A larger struct stops the program at start-up.
inline constexpr std::size_t max_instruction_bytes = 1024;

/// One line of a game's own in the log. A longer one is cut.
inline constexpr std::size_t max_game_log_bytes = 200;

/// Lines that one match may log, and how many at once. More are dropped, and counted in the log.
inline constexpr int max_game_log_lines_per_second = 20;
inline constexpr int max_game_log_burst = 200;

/// A match's result, encoded. A larger struct stops the program at start-up.
inline constexpr std::size_t max_outcome_bytes = 16384;

/// Outbox messages in one step: one for each player and a few more. Past it `post` returns false.
constexpr int max_posts_per_step(int seats) {
    return seats + 16;
}

/// Instructions that wait for their step, encoded. Past it the backend is told to try again.
inline constexpr std::size_t max_waiting_instruction_bytes = 4096;

/// A player's name in UTF-8. A ticket request with a longer one is refused.
inline constexpr std::size_t max_player_name_bytes = 64;

}  // namespace tactus::detail
