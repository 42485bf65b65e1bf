// Threads that several queues of work share, such that no queue can keep another waiting: each
// lane that is idle has a thread kept free for it.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

namespace tactus::detail {

/// Any thread may call it.
class LanePool {
public:
    using JobId = std::uint64_t;

    /// `widths` has the most threads that each lane may use at once. There is at least a thread for
    /// each lane.
    LanePool(int threads, std::span<const int> widths);

    /// The job must not throw.
    JobId submit(std::size_t lane, std::function<void()> job);

    /// False if the job has begun.
    bool cancel(std::size_t lane, JobId job);

    /// Waits for the jobs that have begun, and begins no more. For one thread.
    void stop();

private:
    struct Lane {
        int width = 0;
        int running = 0;
        std::map<JobId, std::function<void()>> waiting;
    };

    Lane* next_lane();
    void work(const std::stop_token& stop_token, int index);

    std::mutex mutex_;
    std::condition_variable_any submitted_;
    std::vector<Lane> lanes_;
    int free_threads_;
    JobId next_job_ = 0;
    std::vector<std::jthread> threads_;
};

}  // namespace tactus::detail
