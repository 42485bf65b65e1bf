// Fields that clients may write. An edit travels as a command that the engine declares for the
// game: the entity's id, which fields the player changed, and every writable field as they left it.
#pragma once

#include <tactus/sim/schema/kind.hpp>
#include <tactus/sim/schema/message_type.hpp>

namespace tactus::detail {

/// In an edit this takes the place of the EntityHeader, so the fields lie where the entity's do.
struct EditHeader {
    EntityId target;
    std::uint32_t changed = 0;  ///< A bit for each of the game's fields, in declared order.
};
static_assert(sizeof(EditHeader) == sizeof(EntityHeader));

/// The message type of a kind's edits. None for a kind with no writable field.
std::optional<MessageType> edit_type_of(const Kind& kind);

/// The `changed` bits for the writable fields in which two stored entities differ.
std::uint32_t changed_fields(const Kind& kind, const std::uint8_t* before,
                             const std::uint8_t* after);

/// Applies the fields of an edit that settle in the given way to a stored entity. False if the
/// player changed none of those.
bool apply_edit(const Kind& kind, Conflict conflict, const std::uint8_t* edit,
                std::uint8_t* stored);

}  // namespace tactus::detail
