// The deadline of the request that a thread is serving, for whatever that thread waits on.
#pragma once

#include <functional>
#include <stdexcept>

#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Nobody waits for the request's answer any more, so its next step was not begun.
class RequestAbandoned : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Applies to the thread that makes it, for as long as it lasts.
class RequestDeadline {
public:
    explicit RequestDeadline(Instant due, std::function<bool()> has_client_gone = {});
    RequestDeadline(const RequestDeadline&) = delete;
    ~RequestDeadline();

    /// For work that must not stop halfway, and whose steps have timeouts of their own.
    static RequestDeadline lifted() { return RequestDeadline(Instant::max()); }

    static bool is_set();
    static bool has_passed();

    /// How long a wait may last: `patience`, or less if the deadline comes first. A request that is
    /// overdue still gets a moment for each wait, in which to undo what it had begun.
    static Duration limit(Duration patience);

    /// Throws RequestAbandoned if the deadline has passed or the client has gone. Call it before a
    /// step that changes something.
    static void check();

private:
    Instant due_;
    std::function<bool()> has_client_gone_;
    const RequestDeadline* outer_;
};

}  // namespace tactus::detail
