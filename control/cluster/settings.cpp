#include <netdb.h>

#include <tactus/control/cluster/settings.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/net/io/descriptor.hpp>
#include <tactus/net/io/socket_address.hpp>

namespace tactus::detail {
namespace {

/// This machine's address on the way to the server, if there is one.
std::optional<Address> address_towards(const RedisServer& server, const Address& bound) {
    if (server.port == 0) {
        return Address::ipv4({127, 0, 0, 1}, bound.port);
    }
    const addrinfo hints{.ai_family = bound.is_ipv4() ? AF_INET : AF_UNSPEC,
                         .ai_socktype = SOCK_DGRAM};
    const std::string port = std::to_string(server.port);
    addrinfo* peer = nullptr;
    if (::getaddrinfo(server.host.c_str(), port.c_str(), &hints, &peer) != 0) {
        return {};
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner{peer, ::freeaddrinfo};
    // Connecting a UDP socket sends nothing, and makes the kernel choose a route.
    const Descriptor probe(::socket(peer->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    SocketAddress local;
    socklen_t size = SocketAddress::capacity;
    if (::connect(probe.number(), peer->ai_addr, peer->ai_addrlen) != 0 ||
        ::getsockname(probe.number(), local.data(), &size) != 0) {
        return {};
    }
    return Address{local.address().ip, bound.port};
}

}  // namespace

Address reachable_address(const Address& bound, const RedisUrl& redis, std::string_view setting) {
    if (!bound.is_wildcard()) {
        return bound;
    }
    for (const RedisServer& server : redis.servers) {
        if (const std::optional<Address> own = address_towards(server, bound)) {
            return *own;
        }
    }
    throw InputError("cannot tell this machine's address, as there is no route to " + redis.name() +
                     "; give " + std::string(setting));
}

}  // namespace tactus::detail
