#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tactus/control/support/line_queue.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t log_queue_bytes = 128 << 10;

/// An error may be the last words before an abort, so it is given this long to get out.
constexpr Duration last_words_patience = 100ms;
constexpr Duration exit_patience = 500ms;

spdlog::pattern_formatter line_formatter() {
    return spdlog::pattern_formatter("%Y-%m-%dT%H:%M:%S.%eZ %^%-7l%$ %v",
                                     spdlog::pattern_time_type::utc);
}

std::string line_of(const spdlog::details::log_msg& message, spdlog::formatter& formatter) {
    static const bool has_colour = ::isatty(STDERR_FILENO) == 1;
    spdlog::memory_buf_t buffer;
    formatter.format(message, buffer);
    std::string line(buffer.data(), buffer.size());
    if (has_colour) {
        line.insert(message.color_range_end, "\033[m");
        line.insert(message.color_range_start, message.level >= spdlog::level::err    ? "\033[1;31m"
                                               : message.level == spdlog::level::warn ? "\033[1;33m"
                                                                                      : "\033[32m");
    }
    return line;
}

std::string gap_line(std::uint64_t dropped) {
    const std::string text =
        fmt::format("{} log line(s) were dropped, as standard error was not being read", dropped);
    auto formatter = line_formatter();
    return line_of({"", spdlog::level::warn, text}, formatter);
}

/// Null if standard error is a file. That has no reader to wait for, and a line that is written at
/// once survives even SIGKILL.
LineQueue* log_queue() {
    static LineQueue* const queue = []() -> LineQueue* {
        if (struct stat status{}; ::fstat(STDERR_FILENO, &status) == 0 && S_ISREG(status.st_mode)) {
            return nullptr;
        }
        std::atexit([] { log_queue()->flush(exit_patience); });
        return new LineQueue(STDERR_FILENO, log_queue_bytes, gap_line);
    }();
    return queue;
}

class QueueSink final : public spdlog::sinks::base_sink<std::mutex> {
    void sink_it_(const spdlog::details::log_msg& message) override {
        log_queue()->push(line_of(message, *formatter_));
    }

    void flush_() override {}
};

spdlog::logger& logger() {
    static spdlog::logger instance = [] {
        spdlog::logger made("tactus", log_queue() != nullptr
                                          ? spdlog::sink_ptr(std::make_shared<QueueSink>())
                                          : std::make_shared<spdlog::sinks::stderr_sink_mt>());
        made.set_formatter(line_formatter().clone());
        return made;
    }();
    return instance;
}

spdlog::level::level_enum spdlog_level(LogLevel level) {
    constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                spdlog::level::err};
    return levels[static_cast<int>(level)];
}

}  // namespace

void set_log_level(LogLevel level) {
    logger().set_level(spdlog_level(level));
}

bool is_logged(LogLevel level) {
    return logger().should_log(spdlog_level(level));
}

void log(LogLevel level, std::string_view message) {
    logger().log(spdlog_level(level), spdlog::string_view_t(printable(message)));
    if (level == LogLevel::error && log_queue() != nullptr && log_queue()->is_writable()) {
        log_queue()->flush(last_words_patience);
    }
}

std::uint64_t log_lines_dropped() {
    return log_queue() != nullptr ? log_queue()->dropped() : 0;
}

std::string to_string(MatchId id) {
    return fmt::format("{:016x}", id.value);
}

}  // namespace tactus::detail
