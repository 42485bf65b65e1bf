// What a game's rules are handed: Play for the part that server and client both run, and Referee
// for the part that only the server decides.
#pragma once

#include <utility>

#include <tactus/sim/game/world_reader.hpp>
#include <tactus/sim/world/attachment.hpp>
#include <tactus/sim/world/step_context.hpp>
#include <tactus/sim/world/zones.hpp>

namespace tactus {

/// The world as a player saw it when they gave this step's input. Only fields declared `rewound()`
/// are filled in.
template <class Game>
class Seen {
public:
    Seen(detail::StepContext& context, Seat seat)
        : context_(context),
          seat_(seat),
          rewound_(context.world, context.rewind_source, seat,
                   seat.index < context.world.map().seats()
                       ? context.step_input.view(seat)
                       : detail::View::of(context.world.step() - 1)) {
        context.output.looked(seat);
    }

    /// A shot. The level and every hitbox stop it, the player's own entities aside.
    Impact raycast(const Ray& ray) const {
        const Impact impact = rewound_.raycast(ray);
        context_.output.shot(seat_, ray, impact);
        return impact;
    }

    /// For a shot that the game judges itself, so that `simulate`, `replay explain` and the history
    /// know of it. Call it in `simulate`, for misses too.
    void report_shot(const Ray& ray, const Impact& impact) const {
        context_.output.reported_shot(seat_, ray, impact);
    }

    /// In the level's space, as on the player's screen: what they predict is in the present, and
    /// the rest is rewound. So a passenger's shot starts where they saw themselves.
    tactus3d::Pose pose_of(EntityId id) const {
        return rewound_.pose_of(id).value_or(tactus3d::Pose{});
    }

    /// One step of a character, which moves the entity's `locates()` field. Entities that block are
    /// where this player saw them, so client and server agree. One that carries becomes its parent.
    void walk(EntityId id, const tactus3d::Character& character,
              tactus3d::CharacterState& state) const {
        detail::walk(context_.world, rewound_, id, character, state);
    }

    // As in Play, with the parent where this player saw it.
    bool attach(EntityId child, EntityId parent) const {
        return detail::attach(context_.world, child, parent,
                              [&](EntityId id) { return rewound_.pose_of(id); });
    }

    void detach(EntityId child) const { attach(child, {}); }

    void set_pose(EntityId id, const tactus3d::Pose& pose) const {
        detail::place(context_.world, id, pose,
                      [&](EntityId parent) { return rewound_.pose_of(parent); });
    }

    /// Calls `visit(EntityId, const T&)`. The id is none for an entity that has been destroyed or
    /// teleported since.
    template <class T, class Visit>
    void each(Visit visit) const {
        rewound_.each(pool<T>(), [&](EntityId id, const std::uint8_t* stored) {
            visit(id, *Entity<const T>{stored, id.slot});
        });
    }

    /// None if it was not seen, or has been destroyed or teleported since.
    template <class T>
    std::optional<T> find(EntityId id) const {
        std::optional<T> state;
        rewound_.find(id, [&](EntityId, const std::uint8_t* stored) {
            if (&context_.world.map().pool_of_slot(id.slot) == &pool<T>()) {
                state = *Entity<const T>{stored, id.slot};
            }
        });
        return state;
    }

private:
    template <class T>
    const detail::Pool& pool() const {
        return context_.world.map().pools()[detail::kind_index<Game, T>];
    }

    detail::StepContext& context_;
    Seat seat_;
    detail::RewoundWorld rewound_;
};

/// A client runs the shared rules on the entities that it predicts, and runs them again after each
/// snapshot. It sees the rest as the last snapshot had them.
template <class Game>
class Play : public WorldReader<Game> {
public:
    using Input = typename Game::Input;

    explicit Play(detail::StepContext& context)
        : WorldReader<Game>(context.world), context_(context) {}

    /// The entities to move: on the server all that are awake, on a client the predicted ones.
    template <class T>
    Entities<T> each() const {
        return {this->template pool<T>(), world().awake(), world().entity_bytes()};
    }

    /// No entity if the id is stale, made up, or of another kind. On a client, a change to an
    /// entity that it does not predict lasts until the next snapshot.
    template <class T>
    Entity<T> find(EntityId id) const {
        return this->template is_a<T>(id) ? Entity<T>{world().stored(id.slot), id.slot}
                                          : Entity<T>{};
    }

    /// For a kind of which there is one, such as the score or the ball.
    template <class T>
    Entity<T> only() const {
        return this->first_of(
            Entities<T>{this->template pool<T>(), world().alive(), world().entity_bytes()});
    }

    /// A client that is sent states knows only its own; to it the others' are at rest, as is
    /// nobody's.
    const Input& input(Seat seat) const {
        static constexpr Input at_rest{};
        return seat.index < this->seats()
                   ? *static_cast<const Input*>(context_.step_input.input(seat))
                   : at_rest;
    }

    /// Lag compensation. Nobody sees the last step.
    Seen<Game> seen_by(Seat seat) const { return {context_, seat}; }

    /// Spawns at once on the owner's client, with the id that the server will give it. No entity
    /// if the seat has all that it may.
    template <class T>
    Entity<T> spawn(Seat owner, const T& state) const {
        static_assert(T::kind.per_seat > 0 && T::kind.predicted != Predicted::never,
                      "The shared rules can spawn only a predicted kind that is sized per_seat. "
                      "Spawn other kinds in decide().");
        return spawn_any(owner, state);
    }

    void destroy(EntityId id) const {
        if (world().contains(id)) {
            world().destroy(id.slot);
        }
    }

    /// Marks a jump in the entity's state, so that it is neither drawn sliding across the map nor
    /// hit where it was.
    void teleport(EntityId id) const {
        if (world().contains(id)) {
            ++world().header_of(id.slot).teleports;
        }
    }

    /// The child stays where it is, and from then on moves with the parent. False if no field
    /// `attaches()` it, the parent has no position, or the chain would loop or be over four long.
    bool attach(EntityId child, EntityId parent) const {
        return detail::attach(world(), child, parent,
                              [&](EntityId id) { return world().pose_of(id); });
    }

    void detach(EntityId child) const { attach(child, {}); }

    /// Puts an entity at a pose in the level's space, whatever it is attached to.
    void set_pose(EntityId id, const tactus3d::Pose& pose) const {
        detail::place(world(), id, pose, [&](EntityId parent) { return world().pose_of(parent); });
    }

    /// Gives the predicting client an event at once: a muzzle flash, a footstep. It fires the first
    /// time a step is run and never in a replay. The server ignores it.
    template <class Event>
    void effect(const Event& event) const {
        context_.output.effect(detail::event_index<Game, Event>, &event);
    }

    /// Shows the predicting player at once what this step did to an entity that is otherwise drawn
    /// from snapshots: the health of a mob just hit. If the server disagrees, that entity alone is
    /// put back. Its blended fields go on following the snapshots.
    void foresee(EntityId id) const { context_.output.foreseen(id); }

    /// How many steps this turn of the entity stands for: 1, or 8 while it dozes.
    int steps_of(EntityId id) const {
        return world().contains(id) && world().is_dozing(id.slot) ? detail::doze_steps : 1;
    }

    /// Numbers that client and server agree on, new for each entity and step. Players can foresee
    /// them: keep secrets to Referee::random.
    Random random_for(EntityId id) const {
        return {detail::mix(static_cast<std::uint64_t>(this->now().number)) +
                std::bit_cast<std::uint32_t>(id)};
    }

    /// Writes a line to the server's log, with a value in place of each `{}`. It never blocks. A
    /// client's prediction and a replay write nothing.
    template <class... Values>
    void log(std::string_view format, const Values&... values) const {
        const std::array<detail::LogValue, sizeof...(Values)> erased{detail::log_value(values)...};
        context_.output.log({format, erased});
    }

    /// State beside the world, such as a physics library's. The `restore` hook rebuilds it.
    auto& scratch() const { return *static_cast<detail::ScratchOf<Game>*>(context_.scratch); }

protected:
    detail::World& world() const { return context_.world; }
    detail::StepOutput& output() const { return context_.output; }
    detail::StepContext& context() const { return context_; }

    template <class T>
    Entity<T> spawn_any(Seat owner, const T& state) const {
        const std::optional<int> slot =
            world().spawn(this->template pool<T>(), owner, bool(context_.predictor));
        if (!slot) {
            output().spawn_refused(*this->template pool<T>().kind);
            return {};
        }
        const Entity<T> entity{world().stored(*slot), *slot};
        *entity = state;
        return entity;
    }

private:
    detail::StepContext& context_;
};

template <class Game>
class Referee : public Play<Game> {
public:
    using Play<Game>::Play;

    /// No entity if the kind is full. What a player owns is destroyed when they leave.
    template <class T>
    Entity<T> spawn(Seat owner, const T& state) const {
        return this->spawn_any(owner, state);
    }

    template <class T>
    Entity<T> spawn(const T& state) const {
        static_assert(T::kind.per_seat == 0, "A kind that is sized per_seat needs an owner.");
        return this->spawn_any({}, state);
    }

    /// Spawns the entity that stands for the player, in place of any that did, or of a stand-in
    /// that fills the seat's only room for one. A spectator is back in the game.
    template <class T>
    Entity<T> spawn_avatar(Seat seat, const T& state) const {
        if (!is_occupied(seat)) {
            return {};
        }
        const T kept = state;  // It may be the state of what is destroyed.
        this->destroy(this->world().seat(seat).avatar);
        if constexpr (T::kind.per_seat == 1) {
            this->destroy(of<T>(seat) ? of<T>(seat).id() : EntityId{});
        }
        const Entity<T> avatar = spawn(seat, kept);
        if (avatar) {
            this->world().seat(seat).avatar = avatar.id();
            if (std::exchange(this->world().seat(seat).eliminated, false)) {
                --this->world().header().eliminated_seats;
            }
            this->world().header_of(avatar.id().slot).is_avatar = true;
        }
        return avatar;
    }

    template <class T>
    Entity<T> avatar(Seat seat) const {
        return is_occupied(seat) ? this->template find<T>(this->world().seat(seat).avatar)
                                 : Entity<T>{};
    }

    /// The seat's entity of a kind that has one for each seat.
    template <class T>
    Entity<T> of(Seat seat) const {
        static_assert(T::kind.per_seat == 1, "of() is for a kind declared with per_seat = 1.");
        const int slot = this->template pool<T>().first_slot() + seat.index;
        return is_occupied(seat) ? this->template find<T>(this->world().id_of(slot)) : Entity<T>{};
    }

    /// Hands an entity to a player, or to nobody.
    void set_owner(EntityId id, Seat owner) const {
        if (this->world().contains(id) && (!owner || is_occupied(owner))) {
            this->world().header_of(id.slot).owner = owner;
        }
    }

    void set_team(EntityId id, Team team) const {
        if (this->world().contains(id) && team < detail::max_teams) {
            this->world().header_of(id.slot).team = team;
        }
    }

    /// Moves a player to a team, and all that they own.
    void set_team(Seat seat, Team team) const {
        if (!is_occupied(seat) || team >= detail::max_teams) {
            return;
        }
        detail::World& state = this->world();
        state.seat(seat).team = team;
        state.each_slot(state.alive(), [&](int slot) {
            if (state.header_of(slot).owner == seat) {
                state.header_of(slot).team = team;
            }
        });
    }

    bool is_occupied(Seat seat) const {
        return seat.index < this->seats() && this->world().seat(seat).occupied;
    }

    bool is_connected(Seat seat) const {
        return is_occupied(seat) && this->world().seat(seat).connected;
    }

    /// Whether one of the server's own bots is playing the seat.
    bool is_bot(Seat seat) const { return is_occupied(seat) && this->world().seat(seat).is_bot; }

    /// A way across the map's navmesh. None once this step's searches have done all the work that a
    /// step allows: ask again at the next.
    std::optional<tactus3d::Path> find_path(Vec3 from, Vec3 to) const {
        int& work = this->context().path_work;
        if (work >= detail::max_path_work_per_step) {
            return {};
        }
        return this->level().navmesh().find_path(from, to, work);
    }

    /// None if nothing is walkable within `reach` along each axis.
    std::optional<Vec3> nearest_walkable(Vec3 place, Fixed reach) const {
        const auto found = this->level().navmesh().nearest(place, reach);
        return found ? std::optional(found->point) : std::nullopt;
    }

    /// Reaches each connected recipient once, in order.
    template <class Event>
    void emit(const Event& event, const To& to = To::everyone()) const {
        this->output().event(detail::event_index<Game, Event>, &event, to);
    }

    /// Writes one of the game's events into the match's history. No player is sent it.
    template <class Event>
    void record(const Event& event, const About& about = {}) const {
        this->output().record(detail::event_index<Game, Event>, &event, about);
    }

    /// Writes one of the game's events into the match's hash chain, so that a recording proves that
    /// it happened: a first kill, a world record. No player is sent it.
    template <class Event>
    void landmark(const Event& event) const {
        this->output().landmark(detail::event_index<Game, Event>, &event);
    }

    /// Sends the studio's backend something that must happen exactly once, such as banked loot. A
    /// recovery undoes this step and the message together, or neither. False, and nothing is sent,
    /// once a step has posted 16 more messages than the map has seats.
    template <class Message>
    [[nodiscard]] bool post(const Message& message, Seat about = {}) const {
        const int type = detail::index_in<Message>(detail::OutboxOf<Game>{});
        if (this->context().posts == detail::max_posts_per_step(this->seats())) {
            this->output().post_refused(type);
            return false;
        }
        ++this->context().posts;
        this->output().post(type, &message, about);
        return true;
    }

    /// Asks for the map's fastest ticks for a while: a fight, a boss.
    void signal_combat(Fixed seconds) const {
        Step& until = this->world().header().combat_until;
        until = std::max(until, this->after(seconds));
    }

    /// Destroys the player's avatar. As the map says, they then watch from `watch`, or from a
    /// teammate's or any avatar once that is gone, or are disconnected.
    void eliminate(Seat seat, EntityId watch = {}) const {
        if (!is_occupied(seat) || is_eliminated(seat)) {
            return;
        }
        detail::SeatState& state = this->world().seat(seat);
        this->destroy(std::exchange(state.avatar, EntityId{}));
        state.eliminated = true;
        state.watching = watch;
        ++this->world().header().eliminated_seats;
        this->output().eliminated(seat);
    }

    bool is_eliminated(Seat seat) const {
        return is_occupied(seat) && this->world().seat(seat).eliminated;
    }

    /// Takes the player's seat away, and with it their ticket. With a delay, an event can tell them
    /// why first. `leave` is then called. It does nothing to a server bot.
    void kick(Seat seat, Fixed delay_seconds = 0) const {
        if (is_occupied(seat)) {
            const std::int64_t steps =
                std::max<std::int64_t>(this->after(delay_seconds) - this->now(), 0);
            this->output().kicked(seat, this->world().map().rate().length(steps));
        }
    }

    /// Whether `POST /v1/join` may send players here. A ticket that the backend asks for by the
    /// match's id is still given.
    void set_joinable(bool is_joinable) const { this->world().header().closed = !is_joinable; }
    bool is_joinable() const { return !this->world().header().closed && !finished(); }

    /// Sends the player to a match on another map of this game. Shortly either `leave` is called,
    /// or `turned_back`. Until then, keep what the luggage holds from changing.
    void travel(Seat seat, std::string_view map, const detail::LuggageOf<Game>& luggage) const {
        if (is_occupied(seat)) {
            this->output().travel(seat, map, &luggage);
        }
    }

    /// What a joining player brought: by `travel`, or as the data on their ticket.
    std::optional<detail::LuggageOf<Game>> luggage_of(const PlayerInfo& player) const {
        detail::LuggageOf<Game> luggage;
        detail::ByteReader in(detail::luggage_bytes(player));
        this->world().map().game().luggage.decode(in, &luggage);
        return !player.luggage.empty() && in.finished() ? std::optional(luggage) : std::nullopt;
    }

    Random& random() const { return this->world().header().random; }

    /// Ends the match. It runs a little longer, so that the last events reach the players. A
    /// match that was created as endless, for a load test, takes no notice.
    void finish() const { this->world().header().finished = !this->world().header().endless; }
    bool finished() const { return this->world().header().finished; }
};

}  // namespace tactus
