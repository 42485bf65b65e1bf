// Reading a world through a game's own types: the base of all that the game's code is handed.
#pragma once

#include <tactus/sim/game/types.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus {

template <class Game>
class WorldReader {
public:
    explicit WorldReader(const detail::World& world) : world_(world) {}

    Step now() const { return world_.step(); }

    /// The length of a step in seconds.
    Fixed dt() const { return Fixed{1} / steps_per_second(); }
    int steps_per_second() const { return world_.map().rate().per_second; }

    /// The step that comes `seconds` from now.
    Step after(Fixed seconds) const {
        return now() + (seconds.raw() * steps_per_second() + Fixed::one / 2) / Fixed::one;
    }

    const Level& level() const { return world_.map().level(); }
    int seats() const { return world_.map().seats(); }

    const auto& rules() const {
        return *static_cast<const detail::RulesOf<Game>*>(world_.map().rules());
    }

    const auto& assets() const {
        return *static_cast<const detail::AssetsOf<Game>*>(world_.map().assets());
    }

    /// Every entity of a kind.
    template <class T>
    Entities<const T> all() const {
        return {pool<T>(), world_.alive(), world_.entity_bytes()};
    }

    /// No entity if the id is stale, made up, or of another kind.
    template <class T>
    Entity<const T> find(EntityId id) const {
        return is_a<T>(id) ? Entity<const T>{world_.stored(id.slot), id.slot} : Entity<const T>{};
    }

    /// In the level's space, through any parents. The default if there is no such entity, or no
    /// field `locates()` it.
    tactus3d::Pose pose_of(EntityId id) const {
        return world_.pose_of(id).value_or(tactus3d::Pose{});
    }

    /// A client is not told of seats, so these are for the server's rules.
    Team team_of(Seat seat) const { return seat.index < seats() ? world_.seat(seat).team : Team{}; }
    EntityId avatar_of(Seat seat) const {
        return seat.index < seats() ? world_.seat(seat).avatar : EntityId{};
    }

protected:
    template <class T>
    const detail::Pool& pool() const {
        return world_.map().pools()[detail::kind_index<Game, T>];
    }

    template <class T>
    bool is_a(EntityId id) const {
        return world_.contains(id) && &world_.map().pool_of_slot(id.slot) == &pool<T>();
    }

    /// The first of a range, or no entity.
    template <class T>
    static Entity<T> first_of(const Entities<T>& entities) {
        return entities == entities.end() ? Entity<T>{} : *entities;
    }

private:
    const detail::World& world_;
};

}  // namespace tactus
