// A map's [rules] table. Its keys, defaults and bounds come from the game's own declarations.
#pragma once

#include <tactus/control/support/toml/table.hpp>
#include <tactus/sim/schema/layout.hpp>

namespace tactus::detail {

/// `rules` holds the struct's defaults, and gets what the table sets. A Vec3 or a nested struct is
/// a table; so is an array or a list, with the keys 0, 1, 2 and, for a list, `size`.
void read_rules(const ConfigTable& table, const Layout& layout, void* rules);

}  // namespace tactus::detail
