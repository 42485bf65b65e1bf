// Blocking on a file descriptor, with a deadline.
#pragma once

#include <algorithm>
#include <cerrno>

#include <poll.h>

#include <tactus/net/io/descriptor.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

/// Waits for one of `poll`'s events, an error or a hang-up. False if the deadline came first.
inline bool wait_until_ready(const Descriptor& descriptor, short events, Instant deadline) {
    pollfd watched{.fd = descriptor.number(), .events = events};
    int ready = 0;
    do {
        const Duration left = std::max(deadline - SystemClock{}.now(), 0ns);
        const auto left_ms = std::chrono::ceil<std::chrono::milliseconds>(left);
        ready = ::poll(&watched, 1, static_cast<int>(left_ms.count()));
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}

}  // namespace tactus::detail
