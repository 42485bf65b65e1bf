// An address in the form that the socket calls take.
#pragma once

#include <cstring>

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <netinet/in.h>
#include <sys/socket.h>
#endif

#include <tactus/core/address.hpp>

namespace tactus::detail {

/// An IPv4 address always takes the IPv4 form, which Linux accepts on a dual-stack socket too.
class SocketAddress {
public:
    /// Room for the kernel to write an address of either family.
    static constexpr socklen_t capacity = sizeof(sockaddr_in6);

    SocketAddress() = default;

    explicit SocketAddress(const Address& address) {
        if (address.is_ipv4()) {
            storage_.ipv4 = {.sin_family = AF_INET, .sin_port = htons(address.port)};
            std::memcpy(&storage_.ipv4.sin_addr, &address.ip[12], sizeof(in_addr));
        } else {
            storage_.ipv6 = {.sin6_family = AF_INET6, .sin6_port = htons(address.port)};
            std::memcpy(&storage_.ipv6.sin6_addr, address.ip.data(), sizeof(in6_addr));
        }
    }

    Address address() const {
        if (family() == AF_INET) {
            Address address = Address::ipv4({}, ntohs(storage_.ipv4.sin_port));
            std::memcpy(&address.ip[12], &storage_.ipv4.sin_addr, sizeof(in_addr));
            return address;
        }
        Address address{.port = ntohs(storage_.ipv6.sin6_port)};
        std::memcpy(address.ip.data(), &storage_.ipv6.sin6_addr, sizeof(in6_addr));
        return address;
    }

    int family() const { return storage_.any.sa_family; }
    socklen_t size() const { return family() == AF_INET ? sizeof(sockaddr_in) : capacity; }
    sockaddr* data() { return &storage_.any; }
    const sockaddr* data() const { return &storage_.any; }

private:
    union {
        sockaddr_in6 ipv6;
        sockaddr_in ipv4;
        sockaddr any;
    } storage_{};
};

}  // namespace tactus::detail
