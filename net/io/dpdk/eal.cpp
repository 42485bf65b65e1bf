#include <cstdio>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>

#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_log.h>
#include <sched.h>

#include <tactus/net/io/dpdk/eal.hpp>

namespace tactus::detail::dpdk {
namespace {

/// How much of DPDK's log an error quotes. The first lines name the cause, and the rest are its
/// consequences.
constexpr std::size_t max_quoted_bytes = 400;

std::mutex capture_turn;

/// DPDK's threads outlive the static objects, so this one is never destroyed.
struct Log {
    std::mutex mutex;
    std::optional<std::string> captured;

    static Log& instance() {
        static Log* const log = new Log;
        return *log;
    }
};

ssize_t write_log(void* /*cookie*/, const char* text, std::size_t size) {
    Log& log = Log::instance();
    const std::scoped_lock lock(log.mutex);
    if (!log.captured) {
        std::fwrite(text, 1, size, stderr);
    } else if (log.captured->size() < max_quoted_bytes) {
        log.captured->append(text, size);
    }
    return static_cast<ssize_t>(size);
}

std::string quote_log() {
    Log& log = Log::instance();
    const std::scoped_lock lock(log.mutex);
    std::string text = log.captured.value_or("");
    text.erase(text.find_last_not_of(" \n") + 1);
    for (std::size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at)) {
        text.replace(at, 1, "; ");
    }
    return text.empty() ? text : " (" + text + ")";
}

std::vector<std::string> arguments_for(const NicOptions& options) {
    // Shards are our own threads, so DPDK's one core does nothing but start it.
    std::vector<std::string> arguments{"tactus", "--lcores=0@" + std::to_string(sched_getcpu()),
                                       "--no-telemetry", "--log-level=*:error",
                                       "--file-prefix=tactus"};
    if (options.uses_hugepages()) {
        arguments.emplace_back("--in-memory");
    } else {
        // DPDK's memory cannot grow, so leave room for a second card. It is not resident until it
        // is used.
        const std::uint64_t megabytes = 2 * options.memory_bytes(options.queues) >> 20;
        arguments.insert(arguments.end(),
                         {"--no-huge", "--no-shconf", "-m" + std::to_string(megabytes)});
    }
    // Without one of these DPDK would take every card that it can.
    arguments.push_back(options.is_virtual() ? "--no-pci" : "--allow=" + options.device);
    arguments.insert(arguments.end(), options.eal.begin(), options.eal.end());
    return arguments;
}

}  // namespace

void start_eal(const NicOptions& options) {
    static bool running = false;
    if (running) {
        return;
    }
    // DPDK may keep pointers into the arguments.
    static auto* const arguments = new std::vector<std::string>;
    *arguments = arguments_for(options);
    std::vector<char*> pointers;
    for (std::string& argument : *arguments) {
        pointers.push_back(argument.data());
    }
    pointers.push_back(nullptr);

    static std::FILE* const stream = fopencookie(nullptr, "w", {.write = write_log});
    rte_openlog_stream(stream);

    // rte_eal_init pins the thread that calls it, and every later thread would inherit that.
    std::thread([&] {
        running = rte_eal_init(static_cast<int>(arguments->size()), pointers.data()) >= 0;
    }).join();
    if (!running) {
        // DPDK's error numbers mislead: a lack of hugepages is "permission denied".
        fail("cannot start DPDK", 0,
             "Run `tactus doctor` with the same config, and check dpdk.device and dpdk.eal");
    }
}

LogCapture::LogCapture() {
    capture_turn.lock();
    const std::scoped_lock lock(Log::instance().mutex);
    Log::instance().captured.emplace();
}

LogCapture::~LogCapture() {
    const std::scoped_lock lock(Log::instance().mutex);
    Log::instance().captured.reset();
    capture_turn.unlock();
}

void fail(const std::string& what, int error, const std::string& advice) {
    // Many drivers return -1 for any failure, which would read as a lack of permission.
    const std::string name = error > 1 ? std::string(": ") + rte_strerror(error) : "";
    throw std::runtime_error(what + name + quote_log() + (advice.empty() ? "" : ". " + advice));
}

}  // namespace tactus::detail::dpdk
