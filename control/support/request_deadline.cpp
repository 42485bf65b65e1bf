#include <algorithm>
#include <utility>

#include <tactus/control/support/request_deadline.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration overdue_wait = 200ms;

thread_local const RequestDeadline* current_deadline = nullptr;

}  // namespace

RequestDeadline::RequestDeadline(Instant due, std::function<bool()> has_client_gone)
    : due_(due),
      has_client_gone_(std::move(has_client_gone)),
      outer_(std::exchange(current_deadline, this)) {}

RequestDeadline::~RequestDeadline() {
    current_deadline = outer_;
}

bool RequestDeadline::is_set() {
    return current_deadline != nullptr && current_deadline->due_ != Instant::max();
}

bool RequestDeadline::has_passed() {
    return is_set() && SystemClock().now() >= current_deadline->due_;
}

Duration RequestDeadline::limit(Duration patience) {
    if (!is_set()) {
        return patience;
    }
    const Duration left = current_deadline->due_ - SystemClock().now();
    return std::min(patience, std::max(left, overdue_wait));
}

void RequestDeadline::check() {
    if (has_passed()) {
        throw RequestAbandoned(
            "the request was not carried out before its deadline, api.deadline_s; try again");
    }
    if (is_set() && current_deadline->has_client_gone_ && current_deadline->has_client_gone_()) {
        throw RequestAbandoned(
            "the request was not carried out, as its client had closed the connection");
    }
}

}  // namespace tactus::detail
