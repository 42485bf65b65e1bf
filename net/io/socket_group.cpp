#include <cerrno>
#include <stdexcept>
#include <system_error>

#include <linux/filter.h>
#include <linux/sock_diag.h>

#include <tactus/core/assert.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/socket_address.hpp>
#include <tactus/net/io/socket_group.hpp>

namespace tactus::detail {
namespace {

constexpr std::uint32_t steering_byte_offset = 1;

std::string explain(int error) {
    switch (error) {
        case EADDRINUSE:
            return "the port is already in use. Stop the program that holds it (`ss -ulpn` "
                   "names it), or choose another port";
        case EADDRNOTAVAIL:
            return "no interface of this host has that address. Use one that `ip address` "
                   "lists, or 0.0.0.0 for all of them";
        case EACCES:
            return "permission denied. Choose a port above 1023, or grant CAP_NET_BIND_SERVICE";
        case EAFNOSUPPORT: return "this host has no IPv6. Use an IPv4 address, such as 0.0.0.0";
        default: return std::generic_category().message(error);
    }
}

/// Throws unless a socket call succeeded.
void check(bool succeeded, const Address& address) {
    if (!succeeded) {
        const std::string reason = explain(errno);
        throw std::runtime_error("cannot listen on UDP " + to_string(address) + ": " + reason);
    }
}

template <class Value>
bool set_option(const Descriptor& socket, int level, int option, const Value& value) {
    return setsockopt(socket.number(), level, option, &value, sizeof value) == 0;
}

/// Forcing needs CAP_NET_ADMIN. The plain options stop at net.core.rmem_max and wmem_max.
void enlarge_buffers(const Descriptor& socket) {
    constexpr int buffer_bytes = SocketGroup::buffer_bytes;
    if (!set_option(socket, SOL_SOCKET, SO_RCVBUFFORCE, buffer_bytes)) {
        set_option(socket, SOL_SOCKET, SO_RCVBUF, buffer_bytes);
    }
    if (!set_option(socket, SOL_SOCKET, SO_SNDBUFFORCE, buffer_bytes)) {
        set_option(socket, SOL_SOCKET, SO_SNDBUF, buffer_bytes);
    }
}

Descriptor open_socket(const Address& address) {
    const int family = SocketAddress{address}.family();
    Descriptor opened{socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    check(static_cast<bool>(opened), address);
    enlarge_buffers(opened);

    // A datagram that may never be fragmented needs no IP identifier, which makes sending cheaper.
    set_option(opened, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
    if (family == AF_INET6) {
        set_option(opened, IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE);
        check(set_option(opened, IPPROTO_IPV6, IPV6_V6ONLY, 0), address);
    }
    if (address.is_wildcard()) {
        // On a dual-stack socket the IPv6 option reports IPv4 datagrams too.
        check(family == AF_INET ? set_option(opened, IPPROTO_IP, IP_PKTINFO, 1)
                                : set_option(opened, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1),
              address);
    }
    return opened;
}

/// Returns the address with its real port.
Address bind_to(const Descriptor& socket, const Address& address) {
    SocketAddress local{address};
    socklen_t size = local.size();
    check(bind(socket.number(), local.data(), size) == 0, address);
    check(getsockname(socket.number(), local.data(), &size) == 0, address);
    return local.address();
}

void share_port(const Descriptor& socket, const Address& address) {
    check(set_option(socket, SOL_SOCKET, SO_REUSEPORT, 1), address);
}

/// The program sees the UDP payload, and returns a socket's place in the order of binding.
bool attach_steering(const Descriptor& socket, std::uint32_t count) {
    std::array<sock_filter, 3> program{{
        {.code = BPF_LD | BPF_B | BPF_ABS, .k = steering_byte_offset},
        {.code = BPF_ALU | BPF_MOD | BPF_K, .k = count},
        {.code = BPF_RET | BPF_A},
    }};
    return set_option(socket, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF,
                      sock_fprog{program.size(), program.data()});
}

}  // namespace

SocketGroup::SocketGroup(const Address& bind, int count, bool steer) {
    require(count > 0, "a socket group has at least one socket");
    if (bind.is_wildcard()) {
        local_addresses_ = std::make_unique<LocalAddresses>();
    }

    // The first socket binds before it agrees to share. Otherwise it would silently join another
    // server's group on the same port, and take some of its players' packets.
    sockets_.push_back(open_socket(bind));
    address_ = bind_to(sockets_.front(), bind);
    share_port(sockets_.front(), address_);

    for (int index = 1; index < count; ++index) {
        sockets_.push_back(open_socket(address_));
        share_port(sockets_.back(), address_);
        bind_to(sockets_.back(), address_);
    }
    if (steer && count > 1) {
        check(attach_steering(sockets_.front(), count), address_);
    }
}

std::uint64_t SocketGroup::receive_drops() const {
    std::uint64_t drops = 0;
    for (const Descriptor& socket : sockets_) {
        std::array<std::uint32_t, SK_MEMINFO_VARS> figures{};
        socklen_t size = sizeof figures;
        getsockopt(socket.number(), SOL_SOCKET, SO_MEMINFO, figures.data(), &size);
        drops += figures[SK_MEMINFO_DROPS];
    }
    return drops;
}

}  // namespace tactus::detail
