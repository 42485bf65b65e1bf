// A TCP port on loopback for a server that a test stops and starts again.
#pragma once

#include <system_error>

#include <netinet/in.h>

#include <tactus/core/address.hpp>
#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {

inline constexpr Address any_loopback_port = Address::ipv4({127, 0, 0, 1}, 0);

/// Bound, and not listening. That keeps the port ours while the server is down, and lets the server
/// bind it too.
inline Descriptor reserve_port(int& port) {
    Descriptor holder(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int on = 1;
    if (bind(holder.number(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        getsockname(holder.number(), reinterpret_cast<sockaddr*>(&address), &size) != 0 ||
        setsockopt(holder.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0) {
        throw std::system_error(errno, std::generic_category(), "no free port");
    }
    port = ntohs(address.sin_port);
    return holder;
}

}  // namespace tactus::detail
