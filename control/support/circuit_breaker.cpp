#include <pthread.h>

#include <tactus/control/support/circuit_breaker.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// From the start of one probe to the start of the next.
constexpr Duration probe_interval = 100ms;

/// After a probe has passed, so that one slow call does not cause a stream of them.
constexpr Duration trust_after_probe = 500ms;

/// A dependency that nobody has asked about for this long may have left for good.
constexpr Duration longest_unwanted_probing = 30s;

}  // namespace

std::optional<std::string> CircuitBreaker::outage() {
    const std::scoped_lock lock(mutex_);
    last_asked_ = SystemClock().now();
    return outage_;
}

void CircuitBreaker::suspect() {
    const std::scoped_lock lock(mutex_);
    if (SystemClock().now() >= trusted_until_) {
        start_probing();
    }
}

void CircuitBreaker::trip(std::string reason) {
    const std::scoped_lock lock(mutex_);
    start_probing();
    if (is_probing_) {
        outage_ = std::move(reason);
    }
}

bool CircuitBreaker::is_probing() const {
    const std::scoped_lock lock(mutex_);
    return is_probing_;
}

void CircuitBreaker::start_probing() {
    if (is_probing_) {
        return;
    }
    last_asked_ = SystemClock().now();
    try {
        prober_ = std::jthread([this](const std::stop_token& stop) { probe_until_back(stop); });
        is_probing_ = true;
    } catch (const std::system_error&) {
        return;  // With no thread to probe, callers go on trying for themselves.
    }
}

void CircuitBreaker::probe_until_back(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "probe");
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    do {
        const Instant began = SystemClock().now();
        lock.unlock();
        std::optional<std::string> found;
        try {
            found = probe_();
        } catch (const std::exception&) {
            found.reset();  // The fault is on this side, and says nothing of the dependency.
        }
        lock.lock();
        outage_ = std::move(found);
        never.wait_until(lock, stop, began + probe_interval, [&] { return !outage_; });
    } while (outage_ && !stop.stop_requested() &&
             SystemClock().now() - last_asked_ < longest_unwanted_probing);
    outage_.reset();
    is_probing_ = false;
    trusted_until_ = SystemClock().now() + trust_after_probe;
}

}  // namespace tactus::detail
