#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

spdlog::logger& logger() {
    static spdlog::logger instance = [] {
        spdlog::logger made("tactus", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
        made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%-7l%$ %v", spdlog::pattern_time_type::utc);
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
}

std::string to_string(MatchId id) {
    return fmt::format("{:016x}", id.value);
}

}  // namespace tactus::detail
