// Finds the entities that a client learns of though the map's rules hide them. It applies the rules
// to the server's world by itself, entity by entity, and shares no code with the server's choice.
#pragma once

#include <deque>
#include <set>

#include <tactus/match/settings.hpp>
#include <tactus/sim/replication/snapshot/received_world.hpp>

namespace tactus::detail {

class LeakAudit {
public:
    explicit LeakAudit(const HostedMap& rules);

    /// Works out what the first `players` seats may know. Call it at every tick, in order.
    void record(const World& world, int players);

    // Each takes the server's world at the step of the client's.
    void check_snapshot(const World& server, const ReceivedWorld& received, Seat seat);
    void check_whole_world(const World& server, const World& client, Seat seat);

    /// An entity counts once for each player who learnt of it.
    std::int64_t leaked() const { return std::ssize(leaks_); }

private:
    using Slots = std::vector<std::uint64_t>;  ///< By block.

    struct Subject {
        EntityId id;
        const EntityKind* kind = nullptr;
        Seat owner;
        Team team = 0;
        std::optional<Vec3> place;  ///< None if it is relevant everywhere.
        bool is_new = false;        ///< It was not in its slot at the last tick.
    };

    struct Viewer {
        Seat seat;
        Team team = 0;
        std::optional<Vec3> eye;
    };

    struct Moment {
        Step step;
        std::vector<Slots> allowed;  ///< By seat.
    };

    std::vector<Subject> subjects_in(const World& world);
    bool may_know(const World& world, const Viewer& viewer, const Subject& subject,
                  bool was_allowed) const;
    bool is_in_sight(const Viewer& viewer, const Subject& subject, bool was_allowed) const;
    const Slots* allowed_at(Step step, Seat seat) const;
    void allow_parents(const World& world, const Viewer& viewer, EntityId id, Slots& allowed);
    void add_leak(const World& server, int slot, Seat seat);

    InterestSettings interest_;
    std::shared_ptr<const Fog> fog_;
    std::vector<EntityId> last_ids_;  ///< By slot.
    std::deque<Moment> moments_;
    std::vector<Slots> ever_allowed_;            ///< By seat.
    std::set<std::tuple<int, int, int>> leaks_;  ///< Seat, slot and generation.
};

}  // namespace tactus::detail
