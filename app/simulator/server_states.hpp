// The server's world at each recent snapshot, to compare clients' copies with. It works from the
// game's declared values and precisions, and shares no code with the snapshot codec.
#pragma once

#include <deque>
#include <map>

#include <tactus/sim/replication/snapshot/received_world.hpp>
#include <tactus/sim/replication/snapshot/replica.hpp>

namespace tactus::detail {

class ServerStates {
public:
    /// Longer than any ordinary trip. A snapshot that waited longer goes uncompared.
    static constexpr Duration kept = 4s;

    struct Comparison {
        int updated = 0;   ///< Entities that the snapshot brought.
        int withheld = 0;  ///< Changed, created or removed on the server, and not yet here.
        int wrong = 0;
    };

    void record(const World& world);

    /// What the newest snapshot was meant to contain for a player.
    void record_relevant(Seat seat, std::span<const SlotSet> relevant) {
        moments_.back().relevant[seat].assign(relevant.begin(), relevant.end());
    }

    /// Null if it is too long ago.
    const World* at(Step step) const;

    /// Compares the client's newest snapshot with the server's world at that step.
    std::optional<Comparison> compare(const ReceivedWorld& received, Seat seat) const;

private:
    struct Moment {
        World world;
        std::vector<Step> changed_at;  ///< By slot: when anything that is sent last changed.
        std::map<Seat, std::vector<SlotSet>> relevant{};
    };

    const Moment* moment_at(Step step) const;

    std::deque<Moment> moments_;
};

}  // namespace tactus::detail
