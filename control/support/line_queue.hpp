// Lines on their way to a pipe, socket or terminal, whose reader may stop reading. A thread of its
// own does the writing, so no other waits for the reader.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>

#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Any thread may call it. It is never destroyed, since its thread may be stuck in a write.
class LineQueue {
public:
    /// Makes the line that stands for those that were dropped.
    using GapLine = std::function<std::string(std::uint64_t dropped)>;

    LineQueue(int descriptor, std::size_t capacity_bytes, GapLine gap_line);
    ~LineQueue() = delete;

    /// Drops the line if there is no room.
    void push(std::string line);

    /// Waits until all is written, or until nothing has been for `patience`.
    void flush(Duration patience);

    /// Whether the reader has left room for more.
    bool is_writable() const;

    std::uint64_t dropped() const { return dropped_; }

private:
    [[noreturn]] void write_for_ever();
    bool write_whole(std::string_view line) const;

    int descriptor_;
    std::size_t capacity_bytes_;
    GapLine gap_line_;
    std::atomic<std::uint64_t> dropped_{0};

    std::mutex mutex_;
    std::condition_variable pushed_;
    std::condition_variable written_;
    std::deque<std::string> lines_;  ///< The first stays here while it is being written.
    std::size_t bytes_ = 0;
    std::uint64_t lines_done_ = 0;
    std::uint64_t unreported_ = 0;
};

}  // namespace tactus::detail
