#include <algorithm>

#include <tactus/app/signals.hpp>

namespace tactus::detail {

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
