// Entities as a game meets them: how a kind is declared, and the handle to one entity.
#pragma once

#include <string_view>
#include <type_traits>

#include <tactus/core/fixed.hpp>
#include <tactus/core/ids.hpp>

namespace tactus {

/// Which clients run the shared rules on an entity, ahead of the server.
enum class Predicted : std::uint8_t { never, by_owner, by_everyone };

/// Each entity struct has one: `static constexpr EntityKind kind{.name = "rocket", ...}`.
struct EntityKind {
    std::string_view name;

    /// Room for this many in the world. A map's [capacity] table can change it.
    int capacity = 0;

    /// Or room for this many for each seat. The client can then tell which id a new one will get,
    /// so the shared rules may spawn it.
    int per_seat = 0;

    Predicted predicted = Predicted::never;

    /// The kind's share of a snapshot that has no room for everything: 2 is sent twice as often as
    /// 1.
    int priority = 1;

    /// Sent to everyone, however far. So is any kind with no field that `locates()` it.
    bool always_relevant = false;

    /// On a map with fog, not sent to enemies who cannot see it.
    bool fogged = false;

    /// Sent only to players for whom the game's `can_see` hook is true, and to its owner.
    bool filtered = false;

    /// Away from every player it is run once in eight steps, not at each.
    bool dozes = false;
    /// Seen from above, its hitboxes lie well within this distance of the rewound field that
    /// `locates()` it. A shot then skips those that are farther from its line. Zero: not known.
    Fixed reach = 0;

    /// Its name before a patch, under which a persistent world may have been saved.
    std::string_view was{};

    /// Its hitboxes stop characters that walk. It needs a `reach`.
    bool blocks = false;

    /// It blocks, and a character that stands on it is attached to it.
    bool carries = false;
};

/// Teams are numbered from 1. Zero is no team.
using Team = std::uint8_t;

namespace detail {

inline constexpr int max_teams = 64;

/// What the engine keeps in front of each entity's own fields.
struct alignas(8) EntityHeader {
    std::uint16_t generation = 0;
    std::uint8_t teleports = 0;  ///< Wraps. States with different counts are never blended.
    bool is_avatar = false;
    Seat owner;
    Team team = 0;
};

}  // namespace detail

/// A reference to an entity, or to none. It is good until the entity is destroyed or the step
/// ends; keep the `id()` instead. `T` is const where the entity may not be changed.
template <class T>
class Entity {
public:
    using Byte = std::conditional_t<std::is_const_v<T>, const std::uint8_t, std::uint8_t>;

    Entity() = default;
    Entity(Byte* stored, int slot) : stored_(stored), slot_(static_cast<std::uint16_t>(slot)) {}

    explicit operator bool() const { return stored_ != nullptr; }
    T& operator*() const { return *reinterpret_cast<T*>(stored_ + sizeof(detail::EntityHeader)); }
    T* operator->() const { return &**this; }

    EntityId id() const { return {slot_, header().generation}; }
    Seat owner() const { return header().owner; }
    Team team() const { return header().team; }

private:
    const detail::EntityHeader& header() const {
        return *reinterpret_cast<const detail::EntityHeader*>(stored_);
    }

    Byte* stored_ = nullptr;
    std::uint16_t slot_ = 0;
};

}  // namespace tactus
