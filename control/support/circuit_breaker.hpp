// Remembers that a dependency is down, so that callers fail at once and do not each wait to find
// out. One thread probes it meanwhile, and ends when it is back.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Any thread may call it.
class CircuitBreaker {
public:
    /// Says why the dependency is down, or nothing if callers may try it. It must have a timeout,
    /// as the destructor waits for it.
    using Probe = std::function<std::optional<std::string>()>;

    explicit CircuitBreaker(Probe probe) : probe_(std::move(probe)) {}

    /// Why callers should not try, if they should not.
    std::optional<std::string> outage();

    /// A call has waited long, which may be the call's own fault. The probe decides.
    void suspect();

    /// A call has shown that the dependency is down.
    void trip(std::string reason);

    bool is_probing() const;

private:
    void start_probing();
    void probe_until_back(const std::stop_token& stop);

    Probe probe_;
    mutable std::mutex mutex_;
    std::optional<std::string> outage_;
    bool is_probing_ = false;
    Instant last_asked_;
    Instant trusted_until_;
    std::jthread prober_;
};

}  // namespace tactus::detail
