// A thread that does one job again and again.
#pragma once

#include <condition_variable>
#include <functional>
#include <thread>
#include <utility>

#include <pthread.h>

#include <tactus/control/support/log.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

/// The first run comes after one interval, and a late run is not made up for. What the job throws
/// is logged, unless it is the same as last time. The destructor waits for a run that has begun.
class PeriodicThread {
public:
    /// `name` has 15 characters at most.
    PeriodicThread(const char* name, Duration interval, std::function<void()> job)
        : name_(name),
          interval_(interval),
          job_(std::move(job)),
          thread_([this](const std::stop_token& stop) { run(stop); }) {}

private:
    void run(const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), name_);
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        std::string last_failure;
        for (Instant next = std::chrono::steady_clock::now() + interval_;
             !never.wait_until(lock, stop, next, [&] { return stop.stop_requested(); });) {
            next = std::max<Instant>(next, std::chrono::steady_clock::now() - interval_ / 2) +
                   interval_;
            try {
                job_();
                last_failure.clear();
            } catch (const std::exception& error) {
                if (std::exchange(last_failure, error.what()) != error.what()) {
                    log(LogLevel::warning, std::string(name_) + ": " + error.what());
                }
            }
        }
    }

    const char* name_;
    Duration interval_;
    std::function<void()> job_;
    std::jthread thread_;
};

}  // namespace tactus::detail
