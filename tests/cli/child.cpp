#include "cli/child.hpp"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/waiting.hpp"

namespace tactus::detail {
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

Child::Child(const WorkFolder& folder, Words arguments, Words variables,
             const std::string& program) {
    arguments.insert(arguments.begin(), program.empty() ? TACTUS_PROGRAM : program);
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!std::string_view(*entry).starts_with("TACTUS_")) {
            variables.emplace_back(*entry);
        }
    }
    // Made here, since after a fork another thread may have left the allocator locked.
    const std::vector<char*> argv = as_argv(arguments);
    const std::vector<char*> environment = as_argv(variables);
    const std::filesystem::path out = streams_.path() / "out";
    const std::filesystem::path err = streams_.path() / "err";
    pid_ = fork();
    if (pid_ < 0) {
        throw std::system_error(errno, std::generic_category(), "fork");
    }
    if (pid_ == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && chdir(folder.path().c_str()) == 0 &&
            redirect(STDOUT_FILENO, out) && redirect(STDERR_FILENO, err)) {
            execvpe(argv[0], argv.data(), environment.data());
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

}  // namespace tactus::detail
