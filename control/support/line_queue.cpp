#include <cerrno>
#include <csignal>
#include <thread>
#include <utility>

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <tactus/control/support/line_queue.hpp>

namespace tactus::detail {

LineQueue::LineQueue(int descriptor, std::size_t capacity_bytes, GapLine gap_line)
    : descriptor_(descriptor), capacity_bytes_(capacity_bytes), gap_line_(std::move(gap_line)) {
    // The thread may start before the program blocks the signals that it means to wait for, and
    // must not be the one that takes them.
    sigset_t all;
    sigset_t former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    std::thread([this] { write_for_ever(); }).detach();
    pthread_sigmask(SIG_SETMASK, &former, nullptr);
}

void LineQueue::push(std::string line) {
    const std::scoped_lock lock(mutex_);
    if (!lines_.empty() && bytes_ + line.size() > capacity_bytes_) {
        ++dropped_;
        ++unreported_;
        return;
    }
    bytes_ += line.size();
    lines_.push_back(std::move(line));
    pushed_.notify_one();
}

void LineQueue::flush(Duration patience) {
    std::unique_lock lock(mutex_);
    // One more than are waiting, for the line about a gap. Later lines cannot prolong the wait.
    const std::uint64_t last = lines_done_ + lines_.size() + 1;
    while (!lines_.empty() && lines_done_ < last) {
        const std::uint64_t before = lines_done_;
        if (!written_.wait_for(lock, patience, [&] { return lines_done_ != before; })) {
            return;
        }
    }
}

bool LineQueue::is_writable() const {
    pollfd watched{.fd = descriptor_, .events = POLLOUT};
    return ::poll(&watched, 1, 0) == 1;
}

void LineQueue::write_for_ever() {
    pthread_setname_np(pthread_self(), "log");
    std::unique_lock lock(mutex_);
    for (;;) {
        pushed_.wait(lock, [&] { return !lines_.empty(); });
        const std::string_view line = lines_.front();
        lock.unlock();
        const bool is_written = write_whole(line);
        lock.lock();
        bytes_ -= line.size();
        lines_.pop_front();
        ++lines_done_;
        if (!is_written) {
            ++dropped_;
            ++unreported_;
        } else if (unreported_ > 0 && bytes_ <= capacity_bytes_ / 2) {
            bytes_ += lines_.emplace_back(gap_line_(std::exchange(unreported_, 0))).size();
        }
        written_.notify_all();
    }
}

bool LineQueue::write_whole(std::string_view line) const {
    while (!line.empty()) {
        const ssize_t count = ::write(descriptor_, line.data(), line.size());
        if (count > 0) {
            line.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno == EAGAIN) {
            pollfd watched{.fd = descriptor_, .events = POLLOUT};
            ::poll(&watched, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

}  // namespace tactus::detail
