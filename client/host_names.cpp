#include <tactus/client/host_names.hpp>

namespace tactus::detail {
namespace {

/// The least time between two queries for a name, and for the NAT64 prefix.
constexpr Duration name_query_pause = 2s;
constexpr Duration nat64_query_pause = 5s;

/// RFC 7050: this name has only these IPv4 addresses, so any IPv6 one was made by the network's
/// DNS64, and shows how it makes them.
constexpr std::string_view nat64_name = "ipv4only.arpa";
constexpr std::array nat64_known{Address::ipv4({192, 0, 0, 170}, 0),
                                 Address::ipv4({192, 0, 0, 171}, 0)};

/// RFC 6052: the IPv4 address follows a prefix of one of these lengths, and skips byte 8.
constexpr std::array<std::size_t, 6> nat64_prefix_bytes{12, 8, 7, 6, 5, 4};

Address behind_prefix(const Address& prefix, std::size_t prefix_bytes, const Address& ipv4) {
    Address made{.port = ipv4.port};
    std::copy_n(prefix.ip.begin(), prefix_bytes, made.ip.begin());
    std::size_t place = prefix_bytes;
    for (const std::uint8_t octet : Bytes(ipv4.ip).last(4)) {
        place += place == 8 ? 1 : 0;
        made.ip[place++] = octet;
    }
    return made;
}

/// `example` is one of the addresses of `nat64_name`.
std::optional<Address> through_nat64(const Address& example, const Address& ipv4) {
    for (const std::size_t bytes : nat64_prefix_bytes) {
        for (const Address& known : nat64_known) {
            if (!example.is_ipv4() && behind_prefix(example, bytes, known).ip == example.ip) {
                return behind_prefix(example, bytes, ipv4);
            }
        }
    }
    return {};
}

bool may_need_nat64(const Address& address) {
    constexpr std::uint8_t loopback_network = 127;
    return address.is_ipv4() && address.ip[12] != loopback_network;
}

}  // namespace

HostNames::HostNames(ClientNetwork& network, std::vector<std::string> names)
    : network_(network), ticket_{.names = std::move(names)}, nat64_{std::string(nat64_name)} {
    for (const std::string& name : ticket_.names) {
        queries_.push_back({name});
    }
}

std::vector<Address> HostNames::own_addresses_of(const Address& target) const {
    const std::string_view name = name_of(target);
    if (name.empty()) {
        return {target};
    }
    std::vector<Address> addresses = std::ranges::find(queries_, name, &Query::name)->addresses;
    for (Address& address : addresses) {
        address.port = target.port;
    }
    return addresses;
}

std::vector<Address> HostNames::addresses_of(const Address& target) const {
    std::vector<Address> all;
    const auto add = [&](const std::optional<Address>& address) {
        if (address && std::ranges::count(all, *address) == 0) {
            all.push_back(*address);
        }
    };
    for (const Address& own : own_addresses_of(target)) {
        add(own);
        for (const Address& example : nat64_.addresses) {
            add(may_need_nat64(own) ? through_nat64(example, own) : std::nullopt);
        }
    }
    return all;
}

void HostNames::ask(Query& query, Duration pause, Instant now) {
    if (!query.lookup && now >= query.ask_at) {
        query.lookup = network_.look_up(query.name);
        query.ask_at = now + pause;
    }
}

void HostNames::refresh(const Address& target, Instant now) {
    if (const std::string_view name = name_of(target); !name.empty()) {
        ask(*std::ranges::find(queries_, name, &Query::name), name_query_pause, now);
    }
}

void HostNames::look_for_nat64(const Address& target, Instant now) {
    if (std::ranges::any_of(own_addresses_of(target), may_need_nat64)) {
        ask(nat64_, nat64_query_pause, now);
    }
}

bool HostNames::collect(std::string& problem) {
    bool has_news = false;
    const auto take = [&](Query& query) {
        std::optional<NameLookup::Answer> answer =
            query.lookup ? query.lookup->answer() : std::nullopt;
        if (!answer) {
            return;
        }
        query.lookup.reset();
        has_news = true;
        if (!answer->addresses.empty()) {
            query.addresses = std::move(answer->addresses);
        } else if (&query != &nat64_) {
            problem = "cannot look up " + query.name + ": " + answer->problem;
        }
    };
    std::ranges::for_each(queries_, take);
    take(nat64_);
    return has_news;
}

}  // namespace tactus::detail
