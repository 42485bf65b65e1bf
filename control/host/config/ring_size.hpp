// The `ring` key of a back end that moves Ethernet frames.
#pragma once

#include <bit>

#include <fmt/format.h>

#include <tactus/control/support/toml/table.hpp>

namespace tactus::detail {

inline int read_ring_size(const ConfigTable& table, int fallback) {
    const auto ring = static_cast<int>(table.integer("ring", fallback, 256, 16384));
    if (!std::has_single_bit(static_cast<unsigned>(ring))) {
        table.fail("ring", fmt::format("{} is not a power of two; use one such as 4096", ring));
    }
    return ring;
}

}  // namespace tactus::detail
