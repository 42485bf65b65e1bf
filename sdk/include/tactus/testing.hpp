// A match for a game's unit tests: the server's own step, with no socket, thread or clock. It works
// under any test framework. docs/testing.md lists what is public in it.
#pragma once

#include <tactus/app/harness/scripted_match.hpp>
#include <tactus/game.hpp>

// Not tactus::testing, which `using namespace tactus` would make ambiguous with GoogleTest's.
namespace tactus_testing {

template <class Event>
struct Emitted {
    tactus::Step step;
    Event event;
    std::vector<tactus::Seat> recipients;  ///< By rising seat. Server bots are sent nothing.
};

template <class Event>
struct Recorded {
    tactus::Step step;
    Event event;
    tactus::About about;
};

template <class Message>
struct Posted {
    tactus::Step step;
    Message message;
    tactus::Seat seat;
    std::string player;
};

template <class Luggage>
struct Journey {
    tactus::Step step;
    tactus::Seat seat;
    std::string player;
    std::string map;
    Luggage luggage;
};

/// Only the `step` calls move time on. The game hears of all else at the next step, as on a server.
/// A call that makes no sense throws an Error.
template <class Game>
class TestMatch {
public:
    using Seat = tactus::Seat;
    using Luggage = tactus::detail::LuggageOf<Game>;
    using Outcome = tactus::detail::OutcomeOf<Game>;

    explicit TestMatch(const TestMap& map, const TestOptions& options = {})
        : match_(tactus::detail::game_type<Game>(), map, options, nullptr) {}

    /// As after a restart or a patch: the world is migrated if it must be, and its players are
    /// disconnected, with their seats held. A refused migration throws, with the refusal.
    TestMatch(const TestMap& map, const SavedWorld& saved, const TestOptions& options = {})
        : match_(tactus::detail::game_type<Game>(), map, options, &saved) {}

    // Players.

    Seat join(std::string_view name, int team = 0) { return match_.join(name, team, nullptr); }
    Seat join(std::string_view name, int team, const Luggage& luggage) {
        return match_.join(name, team, &luggage);
    }

    /// The seat is held for the map's `seat_hold_s`.
    void disconnect(Seat seat) { match_.disconnect(seat); }
    void reconnect(Seat seat) { match_.reconnect(seat); }
    void leave(Seat seat, Seat::LeaveReason reason = Seat::LeaveReason::left) {
        match_.leave(seat, reason);
    }

    /// Nobody if the player has no seat.
    Seat seat_of(std::string_view name) const { return match_.seat_of(name); }

    // What players and the backend do.

    /// Held controls stay until set again. A press goes into one step.
    void set_input(Seat seat, const typename Game::Input& input) { match_.set_input(seat, &input); }

    /// From now on `seen_by(seat)` is this many steps behind the last step.
    void set_view_delay(Seat seat, int steps) { match_.set_view_delay(seat, steps); }

    template <class Command>
    void send(Seat seat, const Command& command) {
        match_.send(seat, tactus::detail::command_index<Game, Command>, &command);
    }

    /// Calls `change(T&)` on a copy of the entity, and sends that as the player's edit.
    template <class T, class Change>
    void edit(Seat seat, tactus::EntityId id, Change change) {
        T edited = get<T>(id);
        change(edited);
        match_.edit(seat, id, {reinterpret_cast<const std::uint8_t*>(&edited), sizeof edited});
    }

    template <class Instruction>
    void instruct(const Instruction& instruction) {
        using Instructions = tactus::detail::InstructionsOf<Game>;
        match_.instruct(tactus::detail::index_in<Instruction>(Instructions{}), &instruction);
    }

    /// Sets a scene: calls `change(const Referee<Game>&)` at once, between two steps.
    template <class Change>
    void arrange(Change change) {
        match_.arrange(
            [&](tactus::detail::StepContext& context) { change(tactus::Referee<Game>(context)); });
    }

    // Time. Each stops early if the match ends.

    void step(std::int64_t count = 1) {
        step_until([] { return false; }, count);
    }

    void step_seconds(double seconds) { step(std::llround(seconds * world().steps_per_second())); }

    /// Asks `condition()` before each step and after the last. False if it never held.
    template <class Condition>
    bool step_until(Condition condition, std::int64_t most_steps) {
        return match_.step_until([&] { return static_cast<bool>(condition()); }, most_steps);
    }

    /// As the backend ends a match: the outcome is settled, and no further step runs.
    void end() { match_.end(); }

    // Journeys, which wait until the test answers them.

    /// The player leaves, and joins the other match with their name, team and luggage.
    Seat complete_journey(Seat seat, TestMatch& destination) {
        return match_.complete_journey(seat, &destination.match_);
    }
    void complete_journey(Seat seat) { match_.complete_journey(seat, nullptr); }
    void turn_back(Seat seat) { match_.turn_back(seat); }

    // The world. The calls that give one entity give a copy, and throw if there is none.

    tactus::WorldReader<Game> world() const { return tactus::WorldReader<Game>(match_.world()); }
    tactus::Step now() const { return world().now(); }

    template <class T>
    T get(tactus::EntityId id) const {
        if (const auto entity = world().template find<T>(id)) {
            return *entity;
        }
        throw Error("that id names no " + std::string(T::kind.name) + " at step " +
                    std::to_string(now().number));
    }

    template <class T>
    T avatar(Seat seat) const {
        if (const auto entity = world().template find<T>(world().avatar_of(seat))) {
            return *entity;
        }
        match_.fail_for_lack_of(seat, std::string(T::kind.name) + " as an avatar");
    }

    /// The first that the seat owns.
    template <class T>
    T of(Seat seat) const {
        for (const auto entity : world().template all<T>()) {
            if (seat && entity.owner() == seat) {
                return *entity;
            }
        }
        match_.fail_for_lack_of(seat, std::string(T::kind.name));
    }

    template <class T>
    T only() const {
        const std::vector<tactus::EntityId> found = ids<T>();
        if (found.size() != 1) {
            throw Error("only() needs one " + std::string(T::kind.name) + ", and the world has " +
                        std::to_string(found.size()));
        }
        return get<T>(found.front());
    }

    template <class T>
    std::vector<tactus::EntityId> ids() const {
        std::vector<tactus::EntityId> found;
        for (const auto entity : world().template all<T>()) {
            found.push_back(entity.id());
        }
        return found;
    }

    /// Whether interest, fog and `can_see` let the player be sent the entity.
    bool is_visible_to(Seat seat, tactus::EntityId id) const {
        return match_.is_visible_to(seat, id);
    }

    // What the match has given out since it began, or since `clear_output`, oldest first.

    template <class Event>
    std::vector<Emitted<Event>> events() const {
        std::vector<Emitted<Event>> found;
        for (const auto& event : match_.transcript().events) {
            if (event.type == tactus::detail::event_index<Game, Event>) {
                found.push_back({event.step, as<Event>(event.emitted), {}});
                for (const auto& delivery : event.received) {
                    found.back().recipients.push_back(delivery.first);
                }
            }
        }
        return found;
    }

    /// As that seat's client gets them, so a sound's position may be rough.
    template <class Event>
    std::vector<Event> received(Seat seat) const {
        std::vector<Event> found;
        for (const auto& event : match_.transcript().events) {
            if (event.type == tactus::detail::event_index<Game, Event> &&
                event.received.contains(seat)) {
                found.push_back(as<Event>(event.received.at(seat)));
            }
        }
        return found;
    }

    template <class Event>
    std::vector<Recorded<Event>> records() const {
        std::vector<Recorded<Event>> found;
        for (const auto& entry : match_.transcript().records) {
            if (entry.type == tactus::detail::event_index<Game, Event>) {
                found.push_back({entry.step, as<Event>(entry.fields), entry.about});
            }
        }
        return found;
    }

    template <class Message>
    std::vector<Posted<Message>> outbox() const {
        std::vector<Posted<Message>> found;
        for (const auto& entry : match_.transcript().outbox) {
            if (entry.type == tactus::detail::index_in<Message>(tactus::detail::OutboxOf<Game>{})) {
                found.push_back(
                    {entry.step, as<Message>(entry.fields), entry.about.actor, entry.player});
            }
        }
        return found;
    }

    std::vector<Journey<Luggage>> journeys() const {
        std::vector<Journey<Luggage>> found;
        for (const auto& begun : match_.transcript().journeys) {
            found.push_back(
                {begun.step, begun.seat, begun.player, begun.map, as<Luggage>(begun.luggage)});
        }
        return found;
    }

    /// Kicks are among them.
    std::vector<Departure> departures() const { return match_.transcript().departures; }
    std::vector<Logged> log_lines() const { return match_.transcript().log_lines; }
    void clear_output() { match_.transcript() = {}; }

    // The match's state.

    /// Whether `POST /v1/join` may send players here.
    bool is_joinable() const { return match_.is_joinable(); }

    /// The rules have called `finish`. The match ends 2 s later.
    bool finished() const { return match_.world().header().finished; }
    bool ended() const { return match_.has_ended(); }

    /// Once the game has finished or the match has ended.
    Outcome outcome() const {
        static_assert(requires { typename Game::Outcome; }, "This game declares no Outcome.");
        return as<Outcome>(match_.outcome());
    }

    // Checkpoints and patches.

    SavedWorld save() const { return match_.save(); }

    /// A sentence for each thing that the restore changed.
    std::vector<std::string> migration_notes() const { return match_.migration_notes(); }

private:
    template <class T>
    static T as(const tactus::detail::StructBytes& bytes) {
        return tactus::detail::load<T>(bytes.data());
    }

    tactus::detail::ScriptedMatch match_;
};

}  // namespace tactus_testing
