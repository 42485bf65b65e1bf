// Taking signals at a moment of our choosing, instead of in a handler.
#pragma once

#include <csignal>
#include <initializer_list>
#include <optional>

#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Blocks the signals for as long as the process lasts. Make it before any thread, since threads
/// inherit the mask.
class Signals {
public:
    Signals(std::initializer_list<int> numbers = {SIGINT, SIGTERM});

    /// The signal, if one comes in time.
    std::optional<int> wait(Duration timeout) const;

private:
    sigset_t set_{};
};

}  // namespace tactus::detail
