// A thread that does one job again and again, for as long as this object lasts.
#pragma once

#include <functional>
#include <memory>

#include <tactus/core/time.hpp>

namespace tactus::detail {

class BackgroundLoop {
public:
    /// Waits for a pass that has begun, and not for the next.
    virtual ~BackgroundLoop() = default;

    /// Each pass returns how long to wait before the next. Null if the system gives no thread.
    static std::unique_ptr<BackgroundLoop> start(std::function<Duration()> pass);
};

}  // namespace tactus::detail
