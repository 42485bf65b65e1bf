// Where players reach a host or a coordinator: an IP address or a DNS name, and a port.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <tactus/core/address.hpp>

namespace tactus::detail {

struct PublicAddress {
    PublicAddress() = default;
    PublicAddress(const Address& numeric) : address(numeric) {}
    PublicAddress(std::string dns_name, std::uint16_t port)
        : address{.port = port}, name(std::move(dns_name)) {}

    bool is_named() const { return !name.empty(); }

    Address address;   ///< With a name, only its port counts.
    std::string name;  ///< In lower case.

    friend bool operator==(const PublicAddress&, const PublicAddress&) = default;
};

/// Reads what `parse_address` does, or "play.example:7777". With no port it gives 0.
std::optional<PublicAddress> parse_public_address(std::string_view text);

std::string to_string(const PublicAddress& address);

/// The name or the IP address, as a certificate has it.
std::string host_of(const PublicAddress& address);

bool has_names(const std::vector<PublicAddress>& addresses);
std::vector<Address> numeric_among(const std::vector<PublicAddress>& addresses);

/// Gives a name's IP addresses, or none. It may block for seconds.
using NameResolver = std::function<std::vector<Address>(const std::string& name)>;
std::vector<Address> resolve_with_system(const std::string& name);

/// A member's own public addresses as numbers, for all that cannot carry a name: a `moved` message,
/// and whatever release 0.1 reads. Any thread may call it.
class ResolvedAddresses {
public:
    /// Looks the names up before it returns.
    ResolvedAddresses(std::vector<PublicAddress> advertised, NameResolver resolver);

    /// Looks them up again. A name that gets no answer keeps its last.
    void refresh();

    /// Those that were given as numbers, and then those of the names.
    std::vector<Address> current() const;

private:
    std::vector<PublicAddress> advertised_;
    NameResolver resolver_;
    mutable std::mutex mutex_;
    std::vector<std::optional<std::vector<Address>>> answers_;  ///< None until it has been asked.
};

}  // namespace tactus::detail
