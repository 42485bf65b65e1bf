// Puts into words the notices that shards post, and logs them.
#pragma once

#include <string>

#include <tactus/match/services.hpp>

namespace tactus::detail {

std::string describe(const Notice& notice);
void log(const Notice& notice);

}  // namespace tactus::detail
