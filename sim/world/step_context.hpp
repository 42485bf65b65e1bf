// What a game's rules work on during one step, with the game's types erased.
#pragma once

#include <tactus/sim/world/log_line.hpp>
#include <tactus/sim/world/rewound_world.hpp>

namespace tactus {

/// Who is sent an event.
struct To {
    enum class Kind : std::uint8_t { everyone, seats, team, witnesses, earshot };

    Kind kind = Kind::everyone;
    Seat first{};
    Seat second{};
    Team which_team = 0;
    EntityId about{};
    Fixed radius{};
    bool is_optional = false;
    bool is_unreliable = false;

    /// For voice and pings: it is sent once, waits for no other event, and may be lost.
    constexpr To unreliably() const {
        To once = unless_behind();
        once.is_unreliable = true;
        return once;
    }

    /// For chatter that players cause: a client that is falling behind is spared it, instead of
    /// being disconnected.
    constexpr To unless_behind() const {
        To optional = *this;
        optional.is_optional = true;
        return optional;
    }

    /// Every player. If a field `locates()` the event, only those who can see the place.
    static constexpr To everyone() { return {}; }

    /// One player, or two.
    static constexpr To seat(Seat first, Seat second = {}) { return {Kind::seats, first, second}; }
    static constexpr To team(Team team) { return {.kind = Kind::team, .which_team = team}; }

    /// The players who would be sent the entity: it is near, and neither fog nor filter hides it.
    static constexpr To witnesses(EntityId entity) {
        return {.kind = Kind::witnesses, .about = entity};
    }

    /// A sound: the players within `radius` of the event's position, through walls too. Those who
    /// cannot see the place are told it only roughly. The event needs a field that `locates()` it.
    static constexpr To earshot(Fixed radius) { return {.kind = Kind::earshot, .radius = radius}; }
};

/// Whom and where an entry in the match's history concerns.
struct About {
    Seat actor{};
    Seat target{};
    std::optional<Vec3> position{};
};

}  // namespace tactus

namespace tactus::detail {

/// All that a step gives out besides the new world. Nothing here can affect the simulation.
class StepOutput {
public:
    virtual ~StepOutput() = default;

    /// From the server's rules: `event` is the struct of the game's event type `type`.
    virtual void event(int /*type*/, const void* /*event*/, const To& /*to*/) {}

    /// From the shared rules, for the predicting player's own screen.
    virtual void effect(int /*type*/, const void* /*event*/) {}

    /// The shared rules changed an entity that the predicting client does not run.
    virtual void foreseen(EntityId /*entity*/) {}

    /// For the history: one of the game's events.
    virtual void record(int /*type*/, const void* /*event*/, const About& /*about*/) {}
    /// For the match's chain: one of the game's events.
    virtual void landmark(int /*type*/, const void* /*event*/) {}

    /// For the studio's backend: one of the game's outbox messages.
    virtual void post(int /*type*/, const void* /*message*/, Seat /*about*/) {}

    virtual void log(const LogLine& /*line*/) {}

    virtual void kicked(Seat /*seat*/, Duration /*delay*/) {}
    virtual void eliminated(Seat /*seat*/) {}
    virtual void travel(Seat /*seat*/, std::string_view /*map*/, const void* /*luggage*/) {}

    /// A spawn found no room.
    virtual void spawn_refused(const Kind& /*kind*/) {}

    /// The step has posted all that it may.
    virtual void post_refused(int /*type*/) {}

    /// The rules used a player's view, so this step depends on it.
    virtual void looked(Seat /*seat*/) {}

    /// A ray was cast through a player's view.
    virtual void shot(Seat /*seat*/, const Ray& /*ray*/, const Impact& /*impact*/) {}

    /// The game judged a shot itself.
    virtual void reported_shot(Seat seat, const Ray& ray, const Impact& impact) {
        shot(seat, ray, impact);
    }
};

struct StepContext {
    World& world;
    const StepInput& step_input;
    const RewindSource& rewind_source;
    StepOutput& output;
    void* scratch = nullptr;
    Seat predictor;     ///< The client's own seat; nobody on the server.
    int posts = 0;      ///< Outbox messages so far in this step.
    int path_work = 0;  ///< Navmesh polygons that this step has looked at.
};

}  // namespace tactus::detail
