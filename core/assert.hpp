// Stopping on a bug. Nothing that arrives in a packet, file or request may reach these.
#pragma once

#include <string_view>

namespace tactus::detail {

/// Prints the message and aborts.
[[noreturn]] void panic(std::string_view message);

/// Checks an invariant, in every build type.
inline void require(bool holds, std::string_view invariant) {
    if (!holds) [[unlikely]] {
        panic(invariant);
    }
}

}  // namespace tactus::detail
