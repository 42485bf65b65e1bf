// How the module reports what the kernel refused.
#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace tactus::detail::xdp {

inline constexpr const char* privilege_advice =
    "It needs CAP_BPF, CAP_NET_ADMIN and CAP_NET_RAW, outside any user namespace, and a sandbox "
    "that allows bpf() and AF_XDP: run it as root, or give its systemd unit the drop-in "
    "/usr/share/tactus/xdp.conf";

/// Throws a cause, then a sentence of advice. `error` is an errno.
[[noreturn]] inline void refuse(const std::string& what, int error, const std::string& advice) {
    throw std::runtime_error("cannot " + what + " (" + std::generic_category().message(error) +
                             "). " + (error == EPERM ? privilege_advice : advice));
}

}  // namespace tactus::detail::xdp
