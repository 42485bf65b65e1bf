// A checkpoint's schema as JSON, and values of the structs that it describes.
#pragma once

#include <tactus/control/storage/checkpoints/json_member.hpp>
#include <tactus/sim/world/world_schema.hpp>

namespace tactus::detail {

nlohmann::ordered_json schema_to_json(const WorldSchema& schema);
WorldSchema schema_from_json(const JsonMember& json);

/// An object with the fields by name. Not a bit is lost.
nlohmann::ordered_json fields_to_json(const SavedLayout& layout, const Packed& value);
Packed fields_from_json(const SavedLayout& layout, const JsonMember& json);

}  // namespace tactus::detail
