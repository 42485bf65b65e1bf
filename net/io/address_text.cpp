#include <charconv>

#include <arpa/inet.h>

#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

std::optional<std::uint16_t> parse_port(std::string_view text) {
    std::uint16_t port = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), port);
    if (error != std::errc{} || stop != text.data() + text.size()) {
        return std::nullopt;
    }
    return port;
}

bool parse_ip(int family, std::string_view text, std::uint8_t* octets) {
    // The C function would stop at a zero byte, and accept whatever follows it.
    return text.find('\0') == std::string_view::npos &&
           inet_pton(family, std::string{text}.c_str(), octets) == 1;
}

std::string ip_text(int family, const std::uint8_t* octets) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(family, octets, text.data(), text.size());
    return text.data();
}

}  // namespace

std::optional<Address> parse_address(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view host = text.substr(0, colon);
    const std::optional<std::uint16_t> port = parse_port(text.substr(colon + 1));
    if (!port) {
        return std::nullopt;
    }
    if (host == "localhost") {
        return Address::ipv4({127, 0, 0, 1}, *port);
    }
    if (std::array<std::uint8_t, 4> octets{}; parse_ip(AF_INET, host, octets.data())) {
        return Address::ipv4(octets, *port);
    }
    Address address{.port = *port};
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed && parse_ip(AF_INET6, host.substr(1, host.size() - 2), address.ip.data())) {
        return address;
    }
    return std::nullopt;
}

std::string to_string(const Address& address) {
    const std::string port = std::to_string(address.port);
    if (address.is_ipv4()) {
        return ip_text(AF_INET, &address.ip[12]) + ":" + port;
    }
    return "[" + ip_text(AF_INET6, address.ip.data()) + "]:" + port;
}

}  // namespace tactus::detail
