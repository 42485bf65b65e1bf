// Network namespaces of a test's own. They have no name, so they end with the test, however it
// ends.
#pragma once

#include <cstdio>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <tactus/core/assert.hpp>
#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {

class NetworkNamespace {
public:
    /// While one lives, this thread's new sockets and children are in the namespace.
    class Visit {
    public:
        explicit Visit(const NetworkNamespace& place) { enter(place.handle_); }
        Visit(const Visit&) = delete;
        ~Visit() { enter(home_); }

    private:
        Descriptor home_ = current();
    };

    /// Throws std::system_error without the privilege.
    NetworkNamespace() {
        const Descriptor home = current();
        // Coming home takes a privilege too, so that is tried before leaving.
        if (setns(home.number(), CLONE_NEWNET) != 0 || unshare(CLONE_NEWNET) != 0) {
            throw std::system_error(errno, std::generic_category(),
                                    "a network namespace needs CAP_SYS_ADMIN");
        }
        handle_ = current();
        enter(home);
    }

    /// As `ip link ... netns` takes it.
    std::string path() const {
        return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(handle_.number());
    }

    /// Runs shell commands inside. Gives their output if one fails, and otherwise nothing.
    std::string failure_of(const std::string& commands) const {
        const Visit visit(*this);
        const std::string script = "set -e; exec 2>&1; PATH=$PATH:/usr/sbin:/sbin; " + commands;
        // NOLINTNEXTLINE(bugprone-command-processor): they are the test's own commands.
        std::FILE* shell = popen(script.c_str(), "r");
        std::string output = commands + ": ";
        for (int letter = std::fgetc(shell); letter != EOF; letter = std::fgetc(shell)) {
            output += static_cast<char>(letter);
        }
        return pclose(shell) == 0 ? "" : output;
    }

private:
    static Descriptor current() {
        return Descriptor(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC));
    }

    static void enter(const Descriptor& handle) {
        require(setns(handle.number(), CLONE_NEWNET) == 0, "a test can enter its own namespace");
    }

    Descriptor handle_;
};

}  // namespace tactus::detail
