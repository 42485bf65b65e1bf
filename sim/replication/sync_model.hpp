// How a match keeps its players' worlds in step with its own. A map chooses, and the game is the
// same under each.
#pragma once

#include <array>
#include <string_view>

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// The numbers are on the wire.
enum class SyncModel : std::uint8_t {
    delta = 0,     ///< Snapshots, each a delta from one that the client has.
    snapshot = 1,  ///< Snapshots, each whole.
    lockstep = 2,  ///< Step inputs. A client shows only the steps that the server has run.
    rollback = 3,  ///< Step inputs. A client guesses ahead, and goes back if it was wrong.
};

inline constexpr std::array<std::string_view, 4> sync_model_names{"delta", "snapshot", "lockstep",
                                                                  "rollback"};

/// Whether clients run the whole game, and are sent only what goes into it.
constexpr bool is_input_only(SyncModel model) {
    return model >= SyncModel::lockstep;
}

/// The limit on the input delay and on the rollback window. Together they fit the inputs that a
/// client keeps.
inline constexpr int max_sync_steps = 120;

struct SyncSettings {
    SyncModel model = SyncModel::delta;
    /// The least time from an input to the step that shows it.
    int input_delay_steps = 0;
    /// The most steps that a client guesses. With that many unconfirmed, its picture waits.
    int rollback_steps = 0;

    friend bool operator==(const SyncSettings&, const SyncSettings&) = default;
};

}  // namespace tactus::detail
