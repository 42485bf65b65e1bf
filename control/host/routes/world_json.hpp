// A match's level and entities as JSON, for the dashboard's live view.
#pragma once

#include <tactus/control/api/body.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

Json level_json(const Level& level);
std::string world_json(const World& world);

}  // namespace tactus::detail
