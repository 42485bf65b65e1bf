// Where a host keeps its checkpoints: Redis in a cluster, and otherwise its data folder.
#pragma once

#include <span>

#include <tactus/control/storage/checkpoints/checkpoint.hpp>

namespace tactus::detail {

/// What can be known of a checkpoint without unpacking it.
struct CheckpointLabel {
    MatchId match;
    std::uint32_t epoch = 0;
    std::string host;
    int shard = 0;
    std::string map;  ///< Empty once the match has ended: any host can then write its history.
    std::uint64_t build = 0;
    std::uint64_t map_hash = 0;
    WallTime time;
    bool is_persistent = false;
};

struct PackedCheckpoint {
    CheckpointLabel label;
    std::string bytes;
    bool lacks_row = false;  ///< The database may not know of the match yet.
};

enum class StoreResult : std::uint8_t {
    stored,
    failed,
    fenced,      ///< Another host is taking over the match.
    superseded,  ///< Another host has stored a later epoch.
};

/// Any thread may call it, and one at a time for any one match.
class CheckpointStore {
public:
    virtual ~CheckpointStore() = default;

    /// Each checkpoint replaces its match's last. Says what became of each, and does not throw.
    virtual std::vector<StoreResult> store(std::span<const PackedCheckpoint> checkpoints) = 0;

    /// Begins a takeover: fences the match's checkpoint and returns it, if there is one. For a few
    /// seconds no checkpoint of `epoch` or before can be stored, so the old owner cannot confirm
    /// anything (a kick, a ticket) that the new owner has not read. Throws a std::runtime_error if
    /// it cannot tell whether there is one.
    virtual std::optional<std::string> fence(MatchId match, std::uint32_t epoch) = 0;

    /// Removes this process's fence after a failed takeover. The owner can store checkpoints again,
    /// unless another process has fenced the match too. It does not throw.
    virtual void unfence(MatchId match) = 0;
};

}  // namespace tactus::detail
