#include <system_error>

#include <sys/resource.h>

#include <tactus/net/io/uring.hpp>

namespace tactus::detail {
namespace {

std::string explain_refusal(int error) {
    switch (error) {
        case EPERM:
        case EACCES:
            return "permission denied. A seccomp profile (such as Docker's default), a security "
                   "module or the kernel.io_uring_disabled setting forbids it";
        case ENOSYS: return "this kernel was built without it, or a sandbox hides it";
        case EINVAL: return "this kernel is too old; Linux 6.1 or later is needed";
        case ENOMEM: return locked_memory_advice();
        default: return std::generic_category().message(error);
    }
}

}  // namespace

UringUnavailable::UringUnavailable(int error)
    : std::runtime_error("io_uring is unavailable: " + explain_refusal(error)) {}

std::string locked_memory_advice() {
    rlimit limit{};
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return "the kernel is out of memory";
    }
    return "the locked-memory limit (RLIMIT_MEMLOCK, " + std::to_string(limit.rlim_cur / 1024) +
           " KiB for all of this user's processes) is too low. Raise it with `ulimit -l` or "
           "systemd's LimitMEMLOCK";
}

Uring::Uring(int descriptor, unsigned request_capacity, unsigned completion_capacity) {
    // DEFER_TASKRUN came with Linux 6.1, after all else that the transport relies on.
    io_uring_params parameters{
        .cq_entries = completion_capacity,
        .flags = IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN |
                 IORING_SETUP_TASKRUN_FLAG | IORING_SETUP_CQSIZE | IORING_SETUP_SUBMIT_ALL,
    };
    if (const int result = io_uring_queue_init_params(request_capacity, &ring_, &parameters);
        result < 0) {
        throw UringUnavailable(-result);
    }

    // The empty call finds a sandbox that lets a ring be made but not entered.
    int result = io_uring_get_events(&ring_);
    if (result >= 0) {
        result = io_uring_register_files(&ring_, &descriptor, 1);
    }
    if (result < 0) {
        io_uring_queue_exit(&ring_);
        throw UringUnavailable(-result);
    }

    // This saves a look-up in each system call. The ring works as well if it is refused.
    io_uring_register_ring_fd(&ring_);
}

Uring::~Uring() {
    // The kernel takes a ring apart in the background, and would hold the port until it had.
    io_uring_unregister_files(&ring_);
    io_uring_queue_exit(&ring_);
}

void Uring::run_and_wait(Duration limit) {
    __kernel_timespec timeout{.tv_sec = limit / 1s, .tv_nsec = (limit % 1s).count()};
    io_uring_cqe* first = nullptr;
    io_uring_submit_and_wait_timeout(&ring_, &first, 1, &timeout, nullptr);
}

}  // namespace tactus::detail
