#include <algorithm>

#include <fmt/core.h>
#include <pthread.h>

#include <tactus/control/http/lane_pool.hpp>

namespace tactus::detail {

LanePool::LanePool(int threads, std::span<const int> widths)
    : free_threads_(std::max(threads, static_cast<int>(widths.size()))) {
    for (const int width : widths) {
        lanes_.push_back({.width = width});
    }
    for (int index = 0, count = free_threads_; index < count; ++index) {
        threads_.emplace_back([this, index](const std::stop_token& token) { work(token, index); });
    }
}

LanePool::JobId LanePool::submit(std::size_t lane, std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    lanes_.at(lane).waiting.emplace(next_job_, std::move(job));
    submitted_.notify_one();
    return next_job_++;
}

bool LanePool::cancel(std::size_t lane, JobId job) {
    const std::scoped_lock lock(mutex_);
    return lanes_.at(lane).waiting.erase(job) == 1;
}

void LanePool::stop() {
    std::ranges::for_each(threads_, [](std::jthread& thread) { thread.request_stop(); });
    threads_.clear();
}

/// Of the lanes that may take a thread, the one whose first job has waited longest.
LanePool::Lane* LanePool::next_lane() {
    const bool has_spare_thread = free_threads_ > std::ranges::count(lanes_, 0, &Lane::running);
    Lane* next = nullptr;
    for (Lane& lane : lanes_) {
        const bool may_begin = lane.running == 0 || (has_spare_thread && lane.running < lane.width);
        if (may_begin && !lane.waiting.empty() &&
            (next == nullptr || lane.waiting.begin()->first < next->waiting.begin()->first)) {
            next = &lane;
        }
    }
    return next;
}

void LanePool::work(const std::stop_token& stop_token, int index) {
    // A thread's first allocation reserves address space for its heap. Made now, it is counted
    // before any match is admitted.
    std::vector<char> name(16);
    fmt::format_to_n(name.data(), name.size() - 1, "http-{}", index);
    pthread_setname_np(pthread_self(), name.data());

    std::unique_lock lock(mutex_);
    while (submitted_.wait(lock, stop_token, [&] { return next_lane() != nullptr; }) &&
           !stop_token.stop_requested()) {
        Lane& lane = *next_lane();
        auto job = lane.waiting.extract(lane.waiting.begin());
        ++lane.running;
        --free_threads_;
        lock.unlock();
        job.mapped()();
        job = {};
        lock.lock();
        --lane.running;
        ++free_threads_;
    }
}

}  // namespace tactus::detail
