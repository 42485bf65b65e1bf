// Waiting for what other threads and processes do.
#pragma once

#include <thread>

#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

/// Only keeps a broken build from hanging.
inline constexpr Duration test_patience = 90s;

/// Polls `done`. False if patience ran out first.
bool comes_true(const auto& done) {
    const Instant deadline = SystemClock().now() + test_patience;
    while (!done()) {
        if (SystemClock().now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(5ms);
    }
    return true;
}

}  // namespace tactus::detail
