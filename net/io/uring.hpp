// An io_uring that serves one socket on one thread, and the reasons why a host may refuse it.
#pragma once

#include <stdexcept>
#include <string>

#include <liburing.h>

#include <tactus/core/time.hpp>

namespace tactus::detail {

/// The host does not allow io_uring, or lacks a part of it. The message says what to change.
class UringUnavailable : public std::runtime_error {
public:
    explicit UringUnavailable(int error);
};

/// Names the limit that ENOMEM from io_uring usually means, with its value and how to raise it.
std::string locked_memory_advice();

/// The kernel completes requests only while this thread is inside `submit` or `run`, so packets
/// never interrupt a tick.
class Uring {
public:
    /// What requests marked IOSQE_FIXED_FILE call the socket.
    static constexpr int socket_index = 0;

    /// Throws UringUnavailable.
    Uring(int descriptor, unsigned request_capacity, unsigned completion_capacity);
    Uring(const Uring&) = delete;
    Uring& operator=(const Uring&) = delete;
    ~Uring();

    /// Null if the queue is full.
    io_uring_sqe* next_request() { return io_uring_get_sqe(&ring_); }

    /// Requests that the kernel has not yet taken.
    unsigned queued() const { return io_uring_sq_ready(&ring_); }

    void submit() { io_uring_submit(&ring_); }

    /// Submits, and lets the kernel do some of the work that it has put off. It does not wait.
    void run() { io_uring_submit_and_get_events(&ring_); }

    /// As `run`, but waits up to `limit` for a completion.
    void run_and_wait(Duration limit);

    /// Whether `run` has more to do, learnt with no system call. It is a hint: the kernel may leave
    /// it set after a long receive, or clear when it stops partway through many requests.
    bool hints_at_work() const {
        return (IO_URING_READ_ONCE(*ring_.sq.kflags) &
                (IORING_SQ_TASKRUN | IORING_SQ_CQ_OVERFLOW)) != 0;
    }

    unsigned completed() const { return io_uring_cq_ready(&ring_); }

    /// Shows each completion to `handle` and consumes it, with no system call.
    void consume_completions(const auto& handle) {
        const unsigned count = completed();
        const unsigned head = *ring_.cq.khead;
        for (unsigned index = 0; index < count; ++index) {
            handle(ring_.cq.cqes[(head + index) & ring_.cq.ring_mask]);
        }
        io_uring_cq_advance(&ring_, count);
    }

    io_uring* native() { return &ring_; }

private:
    io_uring ring_{};
};

}  // namespace tactus::detail
