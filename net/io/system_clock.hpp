// The machine's monotonic clock, and sleeping by it.
#pragma once

#include <tactus/core/time.hpp>

namespace tactus::detail {

class SystemClock final : public Clock {
public:
    Instant now() const override { return std::chrono::steady_clock::now(); }
};

/// The deadline is absolute, so a loop that sleeps by it does not drift. Signals do not cut the
/// sleep short.
void sleep_until(Instant deadline);

}  // namespace tactus::detail
