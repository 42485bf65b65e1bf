// What all of a match's spectators see, encoded once and kept for as long as the map delays it.
//
// At each tick it is a snapshot of every entity, with the fields that everyone may have, against
// the tick before. Every two seconds one is a keyframe, with no baseline, and a new spectator
// starts there.
#pragma once

#include <tactus/match/session.hpp>

namespace tactus::detail {

class SpectatorFeed {
public:
    /// The map must outlive it.
    SpectatorFeed(const Map& map, const SpectatorSettings& settings);

    /// Adds an event to the next tick. False if there is no room for it.
    bool add_event(Bytes encoded);

    /// Returns how many bytes the tick took.
    std::size_t capture(SnapshotWriter& writer, const SnapshotRing& ring, SnapshotHeader header,
                        Instant now);

    /// Makes visible the ticks that have waited out the map's delay.
    void release(Instant now);

    /// Drops all that waits, for when nobody watches. The next tick will be a keyframe.
    void forget();

    /// Where in the log a newcomer starts; none until something has been released.
    std::optional<std::uint64_t> join_offset() const { return join_offset_; }
    FeedTick feed_tick() const;

private:
    /// One tick in the log.
    struct Mark {
        Instant taken_at;
        SnapshotHeader header;
        std::uint64_t end = 0;
        bool is_keyframe = false;
    };

    void choose_entities(const SnapshotRing& ring);

    const Map& map_;
    SpectatorSettings settings_;
    Replica replica_;
    std::vector<SlotSet> entities_;
    std::vector<std::uint8_t> events_;  ///< Never grows past its first capacity.
    std::vector<std::uint8_t> item_;
    FeedLog log_;
    std::size_t credit_;  ///< Bytes that may be spent, up to a second's worth.
    std::optional<Step> keyframe_at_;
    Step captured_at_;

    // A ring of the ticks that wait.
    std::vector<Mark> marks_;
    std::size_t first_waiting_ = 0;
    std::size_t waiting_ = 0;

    Mark released_;
    std::optional<std::uint64_t> join_offset_;
};

}  // namespace tactus::detail
