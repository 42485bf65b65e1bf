// A child process on one core, with one of its outputs piped back and the other discarded.
#pragma once

#include <algorithm>
#include <csignal>
#include <stdexcept>
#include <string>
#include <vector>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tactus/net/io/descriptor.hpp>
#include <tactus/shard/cpus.hpp>

namespace tactus::bench {

/// Make it while this process has one thread.
class PinnedProcess {
public:
    PinnedProcess(int cpu, int piped_output, std::vector<std::string> arguments) {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) {
            throw std::runtime_error("cannot make a pipe");
        }
        output_ = Descriptor(ends[0]);
        const Descriptor write_end(ends[1]);
        id_ = fork();
        if (id_ < 0) {
            throw std::runtime_error("cannot start " + arguments.front());
        }
        if (id_ == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            pin_this_thread(cpu);
            dup2(open("/dev/null", O_WRONLY),
                 piped_output == STDOUT_FILENO ? STDERR_FILENO : STDOUT_FILENO);
            dup2(write_end.number(), piped_output);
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
        interrupt();
        output_ = {};
        waitpid(id_, nullptr, 0);
    }

    void interrupt() const { kill(id_, SIGINT); }

    /// Its output up to and including `end`.
    std::string read_through(std::string_view end) const {
        std::string text;
        for (char next = 0; !text.ends_with(end); text += next) {
            if (read(output_.number(), &next, 1) != 1) {
                throw std::runtime_error("a child process ended early: " + text);
            }
        }
        return text;
    }

    clockid_t cpu_clock() const {
        clockid_t clock{};
        clock_getcpuclockid(id_, &clock);
        return clock;
    }

private:
    pid_t id_ = -1;
    Descriptor output_;
};

}  // namespace tactus::bench
