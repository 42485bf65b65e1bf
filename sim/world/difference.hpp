// Where two worlds first differ, in the game's own names.
#pragma once

#include <optional>
#include <string>

#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

struct Difference {
    std::string kind;  ///< The entity's kind; "(seat)" or "(match)" for the engine's own state.
    int index = 0;     ///< The entity's slot, or the seat.
    Seat owner{};
    std::string field;
    std::string first;  ///< The two values.
    std::string second;

    /// "player 3 (seat 3), position.x: 1.5 against 1.25"
    std::string text() const;
};

/// The maps must have the same game, seats and capacities. Entities come before the engine's state,
/// since they say more about the cause.
std::optional<Difference> first_difference(const World& first, const World& second);

/// A leaf field's value in its declared unit, with enough digits to tell any two apart.
std::string text_of_leaf(const LeafField& leaf, const void* object);

}  // namespace tactus::detail
