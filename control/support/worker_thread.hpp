// A thread that does work for other threads, one piece at a time.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <thread>

#include <pthread.h>

namespace tactus::detail {

class WorkerThread {
public:
    /// `name` has 15 characters at most.
    explicit WorkerThread(const char* name)
        : thread_([this, name](const std::stop_token& stop) { serve(name, stop); }) {}

    /// Returns what `work` returns, or throws what it throws.
    template <class Work>
    auto run(Work work) {
        return post(std::move(work)).get();
    }

    /// The same without waiting. The future may be dropped.
    template <class Work>
    std::future<std::invoke_result_t<Work>> post(Work work) {
        std::packaged_task<std::invoke_result_t<Work>()> task(std::move(work));
        auto result = task.get_future();
        {
            const std::scoped_lock lock(mutex_);
            waiting_.emplace_back(std::move(task));
        }
        arrived_.notify_one();
        return result;
    }

private:
    void serve(const char* name, const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), name);
        std::unique_lock lock(mutex_);
        while (arrived_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
            std::packaged_task<void()> task = std::move(waiting_.front());
            waiting_.pop_front();
            lock.unlock();
            task();
            lock.lock();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any arrived_;
    std::deque<std::packaged_task<void()>> waiting_;
    std::jthread thread_;
};

}  // namespace tactus::detail
