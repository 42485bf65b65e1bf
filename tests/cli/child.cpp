#include "cli/child.hpp"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/waiting.hpp"

namespace tactus {
namespace {

std::vector<char*> as_argv(Words& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

bool redirect(int stream, const std::filesystem::path& file) {
    return dup2(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), stream) == stream;
}

}  // namespace

Child::Child(const WorkFolder& folder, Words arguments, Words variables) {
    arguments.insert(arguments.begin(), TACTUS_PROGRAM);
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!std::string_view(*entry).starts_with("TACTUS_")) {
            variables.emplace_back(*entry);
        }
    }
    pid_ = fork();
    if (pid_ < 0) {
        throw std::system_error(errno, std::generic_category(), "fork");
    }
    if (pid_ == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && chdir(folder.path().c_str()) == 0 &&
            redirect(STDOUT_FILENO, streams_.path() / "out") &&
            redirect(STDERR_FILENO, streams_.path() / "err")) {
            execve(TACTUS_PROGRAM, as_argv(arguments).data(), as_argv(variables).data());
        }
        _exit(127);
    }
}

Child::~Child() {
    if (!has_ended()) {
        signal(SIGKILL);
        waitpid(pid_, nullptr, 0);
    }
}

void Child::signal(int number) const {
    // Once it has been waited for, its id may be another process's.
    if (!status_) {
        kill(pid_, number);
    }
}

bool Child::has_ended() {
    if (int raw = 0; !status_ && waitpid(pid_, &raw, WNOHANG) == pid_) {
        status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    }
    return status_.has_value();
}

int Child::status() {
    comes_true([&] { return has_ended(); });
    return status_.value_or(-1);
}

}  // namespace tactus
