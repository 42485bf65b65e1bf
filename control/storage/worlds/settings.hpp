// The `[worlds]` table of the server's config.
#pragma once

#include <tactus/core/time.hpp>

namespace tactus::detail {

struct WorldSettings {
    Duration copy_interval = 10s;
    int copies_kept = 5;  ///< For each reason that a copy can have.
};

}  // namespace tactus::detail
