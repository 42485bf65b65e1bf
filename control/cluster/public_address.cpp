#include <algorithm>
#include <memory>

#include <netdb.h>

#include <tactus/control/cluster/public_address.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/socket_address.hpp>
#include <tactus/net/protocol/ticket.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_dns_label_bytes = 63;

bool is_host_name(std::string_view name) {
    if (name.size() > Ticket::max_name_bytes ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos) {
        return false;
    }
    for (;;) {
        const std::string_view label = name.substr(0, name.find('.'));
        if (label.empty() || label.size() > max_dns_label_bytes || label.starts_with('-') ||
            label.ends_with('-')) {
            return false;
        }
        if (label.size() == name.size()) {
            // One that ends in a number is a mistyped IPv4 address, and browsers take it for one.
            return label.find_first_not_of("0123456789") != std::string::npos;
        }
        name.remove_prefix(label.size() + 1);
    }
}

}  // namespace

std::optional<PublicAddress> parse_public_address(std::string_view text) {
    const std::string lower = lower_case(text);
    for (const std::string& whole : {lower, lower + ":0"}) {
        if (const std::optional<Address> numeric = parse_address(whole)) {
            return *numeric;
        }
    }
    const std::size_t colon = lower.find(':');
    const std::optional<std::uint64_t> port =
        colon == std::string::npos ? 0 : parse_unsigned(lower.substr(colon + 1));
    std::string name = lower.substr(0, colon);
    if (name.ends_with('.')) {
        name.pop_back();
    }
    if (!port || *port > 0xffff || !is_host_name(name)) {
        return {};
    }
    const std::optional<Address> localhost = parse_address(name + ":" + std::to_string(*port));
    return localhost ? *localhost : PublicAddress(name, static_cast<std::uint16_t>(*port));
}

std::string to_string(const PublicAddress& address) {
    return address.is_named() ? address.name + ":" + std::to_string(address.address.port)
                              : to_string(address.address);
}

std::string host_of(const PublicAddress& address) {
    const std::string text = to_string(address);
    const std::size_t bracket = text.starts_with('[') ? 1 : 0;
    return text.substr(bracket, text.rfind(':') - 2 * bracket);
}

bool has_names(const std::vector<PublicAddress>& addresses) {
    return std::ranges::any_of(addresses, &PublicAddress::is_named);
}

std::vector<Address> numeric_among(const std::vector<PublicAddress>& addresses) {
    std::vector<Address> numeric;
    for (const PublicAddress& given : addresses) {
        if (!given.is_named()) {
            numeric.push_back(given.address);
        }
    }
    return numeric;
}

std::vector<Address> resolve_with_system(const std::string& name) {
    const addrinfo hints{.ai_family = AF_UNSPEC, .ai_socktype = SOCK_DGRAM};
    addrinfo* first = nullptr;
    if (::getaddrinfo(name.c_str(), nullptr, &hints, &first) != 0) {
        return {};
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner{first, ::freeaddrinfo};
    std::vector<Address> addresses;
    for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
        SocketAddress copy;
        std::memcpy(copy.data(), found->ai_addr,
                    std::min(found->ai_addrlen, SocketAddress::capacity));
        addresses.push_back(copy.address());
    }
    return addresses;
}

ResolvedAddresses::ResolvedAddresses(std::vector<PublicAddress> advertised, NameResolver resolver)
    : advertised_(std::move(advertised)),
      resolver_(std::move(resolver)),
      answers_(advertised_.size()) {
    refresh();
}

void ResolvedAddresses::refresh() {
    for (std::size_t index = 0; index < advertised_.size(); ++index) {
        const PublicAddress& wanted = advertised_[index];
        if (!wanted.is_named()) {
            continue;
        }
        std::vector<Address> found = resolver_(wanted.name);
        for (Address& address : found) {
            address.port = wanted.address.port;
        }
        // Servers shuffle their answers. IPv4 comes first, as more players can reach it.
        std::ranges::sort(found, {}, [](const Address& address) {
            return std::pair(!address.is_ipv4(), address.ip);
        });
        const std::scoped_lock lock(mutex_);
        std::optional<std::vector<Address>>& known = answers_[index];
        if (!known && found.empty()) {
            log(LogLevel::warning,
                "the advertised name " + wanted.name +
                    " has no address yet; until it has, players who are redirected here may not "
                    "arrive");
            known.emplace();
        } else if (!found.empty() && known != found) {
            log(LogLevel::info, wanted.name + " is at " + to_string(found.front()));
            known = std::move(found);
        }
    }
}

std::vector<Address> ResolvedAddresses::current() const {
    std::vector<Address> addresses = numeric_among(advertised_);
    const std::scoped_lock lock(mutex_);
    for (const auto& answer : answers_) {
        if (answer) {
            addresses.insert(addresses.end(), answer->begin(), answer->end());
        }
    }
    return addresses;
}

}  // namespace tactus::detail
