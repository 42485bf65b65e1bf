// A child process on one core, whose log can be read.
#pragma once

#include <algorithm>
#include <csignal>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tactus/net/io/descriptor.hpp>
#include <tactus/shard/cpus.hpp>

namespace tactus::detail::bench {

/// Make it while this process has one thread. It never outlives this process.
class PinnedProcess {
public:
    /// The log is a file in memory, since a pipe that nobody read would fill and stall the child.
    PinnedProcess(int cpu, std::vector<std::string> arguments)
        : log_(memfd_create("log", MFD_CLOEXEC)), id_(log_ ? fork() : -1) {
        if (id_ < 0) {
            throw std::runtime_error("cannot start " + arguments.front());
        }
        if (id_ == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            pin_this_thread(cpu);
            dup2(log_.number(), STDOUT_FILENO);
            dup2(log_.number(), STDERR_FILENO);
            std::vector<char*> pointers(arguments.size() + 1);
            std::ranges::transform(arguments, pointers.begin(),
                                   [](std::string& text) { return text.data(); });
            execv(pointers.front(), pointers.data());
            _exit(127);
        }
    }

    PinnedProcess(const PinnedProcess&) = delete;
    PinnedProcess& operator=(const PinnedProcess&) = delete;

    ~PinnedProcess() {
        kill(id_, SIGINT);
        waitpid(id_, nullptr, 0);
    }

    /// Waits for the start of the log to hold `text`, and gives that start.
    std::string await_log(std::string_view text) const {
        for (int tries = 0;; ++tries) {
            siginfo_t ended{};
            waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT);
            std::string log(8192, '\0');
            log.resize(std::max<ssize_t>(pread(log_.number(), log.data(), log.size(), 0), 0));
            if (log.find(text) != std::string::npos) {
                return log;
            }
            if (ended.si_pid != 0 || tries == 3000) {
                throw std::runtime_error("a child process did not start: " + log);
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }

    pid_t id() const { return id_; }

    clockid_t cpu_clock() const {
        clockid_t clock{};
        clock_getcpuclockid(id_, &clock);
        return clock;
    }

private:
    Descriptor log_;
    pid_t id_;
};

}  // namespace tactus::detail::bench
