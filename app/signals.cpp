#include <algorithm>

#include <unistd.h>

#include <tactus/app/signals.hpp>

namespace tactus::detail {
namespace {

void exit_for_signal(int number, siginfo_t* info, void* /*context*/) {
    // A fault comes again when this returns, with no handler, and then kills even process 1. That
    // way it can leave a core file.
    const bool is_fault = info->si_code > 0 && (number == SIGSEGV || number == SIGBUS ||
                                                number == SIGFPE || number == SIGILL);
    if (!is_fault) {
        ::_exit(128 + number);
    }
}

}  // namespace

void heed_signals_as_process_one() {
    if (::getpid() != 1) {
        return;
    }
    struct sigaction action{};
    action.sa_sigaction = exit_for_signal;
    action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGABRT, SIGTRAP, SIGSEGV,
                             SIGBUS, SIGFPE, SIGILL}) {
        if (struct sigaction former{};
            ::sigaction(number, nullptr, &former) == 0 && former.sa_handler == SIG_DFL) {
            ::sigaction(number, &action, nullptr);
        }
    }
}

Signals::Signals(std::initializer_list<int> numbers) {
    sigemptyset(&set_);
    for (const int number : numbers) {
        sigaddset(&set_, number);
    }
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
}

std::optional<int> Signals::wait(Duration timeout) const {
    timeout = std::max(timeout, Duration{});
    const timespec limit{timeout / 1s, (timeout % 1s).count()};
    const int number = sigtimedwait(&set_, nullptr, &limit);
    return number > 0 ? std::optional(number) : std::nullopt;
}

}  // namespace tactus::detail
