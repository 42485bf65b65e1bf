// Sends the files of one folder to the object store, and tries again for as long as that fails.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <random>

#include <tactus/control/support/periodic_thread.hpp>
#include <tactus/control/support/worker_thread.hpp>

namespace tactus::detail {

/// What the store lacks of one file.
struct Upload {
    std::uint64_t bytes = 0;
    Instant since;             ///< None of it is older.
    bool is_finished = false;  ///< The file will not grow, so there is nothing to wait for.

    /// Returns the bytes that it sent, or throws a std::runtime_error. It is safe to repeat.
    std::function<std::uint64_t(const std::stop_token&)> send;
};

struct UploadFigures {
    bool is_failing = false;  ///< Nothing was sent in the last round that tried.
    std::uint64_t uploads = 0;
    std::uint64_t bytes_sent = 0;
    std::uint64_t failures = 0;
    std::uint64_t bytes_waiting = 0;
    Duration longest_wait{};
};

/// Any thread may call it. The destructor breaks off what is being sent.
class Uploader {
public:
    /// Any thread may call it. No two uploads of one file run at once.
    using Waiting = std::function<std::vector<Upload>()>;

    /// `what` is a plural for the log. A growing file is sent once it has waited for `interval`.
    Uploader(std::string what, Waiting waiting, Duration interval, int threads);
    ~Uploader() { stop_.request_stop(); }

    /// All that waits now is due, and is tried at once even after failures.
    void hurry();

    /// No finished file waits, nor anything from before the last `hurry`.
    bool is_caught_up() const { return due_by(hurried_at_).empty(); }

    /// A round that began after the last `hurry` could send nothing.
    bool is_stuck() const { return last_failed_round_.load() > hurried_at_.load(); }

    UploadFigures figures() const;

private:
    std::vector<Upload> due_by(Instant time) const;
    void run_round();

    /// Gives the cause of the last failure, if there was one.
    std::optional<std::string> send_all(const std::vector<Upload>& due);

    std::string what_;
    Waiting waiting_;
    Duration interval_;

    std::atomic<Instant> hurried_at_{Instant{}};
    std::atomic<Instant> last_failed_round_{Instant{}};  ///< When it began.
    std::atomic<bool> is_failing_{false};
    std::atomic<std::uint64_t> uploads_{0};
    std::atomic<std::uint64_t> bytes_sent_{0};
    std::atomic<std::uint64_t> failures_{0};

    // These belong to the thread that runs the rounds.
    Duration pause_{};
    Instant next_round_;
    Instant next_warning_;
    std::minstd_rand shuffler_{std::random_device{}()};

    std::stop_source stop_;
    std::deque<WorkerThread> senders_;
    std::optional<PeriodicThread> thread_;
};

}  // namespace tactus::detail
