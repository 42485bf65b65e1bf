// Reads one connection's data packets as they are on the wire, and charges every bit of each to one
// tally. Either end may run it. It does not allocate.
#pragma once

#include <tactus/profile/stream_meter.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus::detail {

class TrafficMeter {
public:
    /// The tallies, which many meters may share, must outlive it.
    explicit TrafficMeter(TrafficTallies& tallies) : tallies_(&tallies) {}

    /// Call it before the first packet, and whenever the streams start again.
    void follow(const auto& events, const auto& commands) {
        events_.follow(events);
        commands_.follow(commands);
    }

    /// `frames` is a packet's plain text after its acknowledgement. `map` is that of the snapshots,
    /// and null where a feed takes their place.
    void add_down(Bytes frames, const Map* map);
    void add_up(Bytes frames);

    /// The frames that a snapshot's pieces make up, once each of their packets has been added.
    void add_joined_pieces(Bytes frames, const Map& map);

private:
    std::size_t add_snapshot(Bytes body, const Map* map);
    std::size_t add_inputs(Bytes body);

    TrafficTallies* tallies_;
    StreamMeter events_;
    StreamMeter commands_;
};

}  // namespace tactus::detail
