// A map that differs from another only in its rules.
#pragma once

#include <tactus/sim/world/map.hpp>

namespace tactus::detail {

/// `rules` is the game's Rules struct. The result has compiled bytes and a hash of its own, so its
/// clients and its recordings get those rules as they get any map's. It shares nothing with `map`.
Result<std::shared_ptr<const Map>> map_with_rules(const Map& map, const void* rules);

}  // namespace tactus::detail
