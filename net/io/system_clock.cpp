#include <cerrno>
#include <ctime>

#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

void sleep_until(Instant deadline) {
    const Duration since_boot = deadline.time_since_epoch();
    const timespec until{.tv_sec = since_boot / 1s, .tv_nsec = (since_boot % 1s).count()};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr) == EINTR) {
    }
}

}  // namespace tactus::detail
