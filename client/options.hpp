// What a game can set in its client, and what it can read back.
#pragma once

#include <map>
#include <memory>
#include <string>

#include <tactus/core/time.hpp>
#include <tactus/net/protocol/cipher.hpp>

namespace tactus {

namespace detail {
class Map;
}  // namespace detail

enum class ClientState : std::uint8_t {
    connecting,
    loading,  ///< Connected, and waiting for the map or the first snapshot.
    playing,
    reconnecting,  ///< The last scene is still there to draw.
    closed,
};

/// How a correction looks. The predicted state itself is always corrected at once and exactly.
struct Smoothing {
    double ignore_below_m = 0.01;  ///< Too small to see: not smoothed, and not counted.
    double snap_above_m = 2;       ///< Too far to glide.
    Duration fade = 100ms;         ///< The time in which an error on screen falls to a third.
};

/// Maps by their hash. A client that finds its map here skips the download.
using MapCache = std::map<std::uint64_t, std::shared_ptr<const detail::Map>>;

struct ClientOptions {
    Cipher cipher = detail::fastest_cipher();
    Smoothing smoothing;

    /// How many missed ticks others go on moving for, at most 3. After that the client is lagging.
    int extrapolation_ticks = 3;

    /// Without it others are shown as in the newest snapshot. It is for seeing what it does.
    bool interpolates = true;

    /// How long to try for a first answer. Time spent suspended does not count.
    Duration connect_timeout = 30s;

    /// How long past the seat's hold to go on trying to reconnect, so as to hear why not.
    Duration reconnect_grace = 30s;

    /// Whether to go where an authentic `moved` points, and not only to the ticket's addresses.
    bool follows_redirects = true;

    /// May be shared by the clients of one thread.
    std::shared_ptr<MapCache> maps;

    /// Whether to use the server's WebSocket while UDP does not get through.
    bool falls_back_to_websocket = true;

    // Each folder is a UTF-8 path, and is not used if it is empty.

    /// Maps that come with the game, as `pack MAP -o FOLDER` writes them. It is only read.
    std::string shipped_maps_folder{};

    /// Where downloaded maps are kept for later runs. Those unused for longest make room for new.
    std::string map_cache_folder{};
    std::uint64_t map_cache_bytes = std::uint64_t{1} << 30;
};

struct ClientStats {
    Duration round_trip{};
    float loss = 0;  ///< Of the packets that this client sends.
    Duration tick_interval{};
    Duration render_delay{};  ///< How far behind the arriving snapshots others are drawn.
    Duration input_margin{};  ///< How early inputs are meant to arrive.
    bool lagging = false;     ///< Packets have stopped, and extrapolation or guessing has run out.

    std::uint64_t packets_sent = 0;
    std::uint64_t input_packets_sent = 0;
    std::uint64_t input_bytes_sent = 0;
    std::uint64_t snapshots_received = 0;
    std::uint64_t snapshot_bytes_received = 0;
    Duration longest_snapshot_gap{};
    std::uint64_t packets_dropped = 0;  ///< Forged, replayed, or meant for an earlier connection.
    std::uint64_t decode_errors = 0;    ///< Authentic, yet not understood.
    std::uint64_t corrections = 0;
    std::uint64_t desyncs = 0;
    std::uint64_t reconnects = 0;

    // Under lockstep and rollback.
    int guessed_steps =
        0;  ///< How far the picture is past the last step that the server confirmed.
    std::uint64_t rollbacks = 0;
    std::uint64_t steps_replayed = 0;
    std::uint64_t states_received = 0;

    /// What the server holds itself to, because the link is slower than the game needs. Zero while
    /// it sends all that it has.
    int throttled_to_kbit = 0;
};

}  // namespace tactus
