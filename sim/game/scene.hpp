// What a player has on screen: their own entities predicted, and the rest a little in the past.
#pragma once

#include <tactus/sim/game/world_reader.hpp>
#include <tactus/sim/schema/edit.hpp>

namespace tactus::detail {

/// The client's side of a Scene. Entities are blended when asked for, so a frame costs only what
/// it looks at.
class SceneSource {
public:
    virtual ~SceneSource() = default;

    /// Up to date only where one of the `draw` calls has been made since the last update.
    virtual const World& drawn() const = 0;
    virtual void draw_pool(const Pool& pool) = 0;
    virtual void draw_slot(int slot) = 0;

    virtual Seat seat() const = 0;
    virtual EntityId avatar() const = 0;
    virtual bool has_left_view(EntityId id) const = 0;

    /// False if too many commands are waiting.
    virtual bool send_command(int type, const void* command) = 0;
    virtual bool send_unreliable(int /*type*/, const void* /*command*/) { return false; }

    /// See Scene::edit. The entity must be drawn, and `fields` the struct of its kind.
    bool send_edit(int kind, EntityId id, Bytes fields) {
        const GameType& game = drawn().map().game();
        alignas(EntityHeader) std::array<std::uint8_t, max_entity_bytes> message{};
        std::ranges::copy(fields, message.begin() + sizeof(EditHeader));
        const std::uint32_t changed =
            changed_fields(game.kinds[kind], drawn().stored(id.slot), message.data());
        store(message.data(), EditHeader{id, changed});
        return changed != 0 && send_command(game.edit_commands[kind], message.data());
    }
};

}  // namespace tactus::detail

namespace tactus {

/// Good until the client's next update. `now()` is the newest predicted step.
template <class Game>
class Scene : public WorldReader<Game> {
public:
    explicit Scene(detail::SceneSource& source)
        : WorldReader<Game>(source.drawn()), source_(source) {}

    Seat seat() const { return source_.seat(); }

    template <class T>
    Entities<const T> all() const {
        source_.draw_pool(this->template pool<T>());
        return WorldReader<Game>::template all<T>();
    }

    template <class T>
    Entity<const T> find(EntityId id) const {
        source_.draw_slot(id.slot);
        return WorldReader<Game>::template find<T>(id);
    }

    template <class T>
    Entity<const T> only() const {
        return this->first_of(all<T>());
    }

    tactus3d::Pose pose_of(EntityId id) const {
        source_.draw_slot(id.slot);
        return WorldReader<Game>::pose_of(id);
    }

    /// For an entity that is no longer found: true if it went out of interest or into fog, and
    /// false if it was destroyed. So a game can fade the one and blow up the other.
    bool has_left_view(EntityId id) const { return source_.has_left_view(id); }

    /// The player's own avatar, if they have one.
    template <class T>
    Entity<const T> avatar() const {
        return find<T>(source_.avatar());
    }

    /// Reaches the server once, in order. False if too many commands are waiting.
    template <class Command>
    bool send(const Command& command) const {
        return source_.send_command(detail::command_index<Game, Command>, &command);
    }

    /// For voice and pings: it is sent once, waits for no other command, and may be lost. False if
    /// the next packet has no room for it.
    template <class Command>
    bool send_unreliably(const Command& command) const {
        return source_.send_unreliable(detail::command_index<Game, Command>, &command);
    }

    /// Asks for the entity's writable fields to be as in `edited`. What differs from the entity as
    /// it is drawn counts as changed. False if it is gone, nothing differs, or too much is waiting.
    template <class T>
    bool edit(EntityId id, const T& edited) const {
        return find<T>(id) &&
               source_.send_edit(detail::kind_index<Game, T>, id,
                                 {reinterpret_cast<const std::uint8_t*>(&edited), sizeof edited});
    }

private:
    detail::SceneSource& source_;
};

}  // namespace tactus
