// Taking signals at a moment of our choosing, instead of in a handler.
#pragma once

#include <csignal>
#include <initializer_list>
#include <optional>

#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Process 1 of a container is spared every signal that it has no handler for. If this is that
/// process, the signals that end any other now end it too, with the status 128 plus their number.
void heed_signals_as_process_one();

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
