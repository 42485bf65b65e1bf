// The error for a host that cannot take on more.
#pragma once

#include <stdexcept>

namespace tactus::detail {

/// For want of memory, or of a shard that is under its limits. Another host may have room.
class NoRoom : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace tactus::detail
