// Turns the address of a route into the addresses to try: those of the ticket's name that it stands
// for, and on an IPv6-only network those through which NAT64 reaches an IPv4 one.
#pragma once

#include <tactus/core/time.hpp>
#include <tactus/net/io/client/network.hpp>
#include <tactus/net/protocol/ticket.hpp>

namespace tactus::detail {

class HostNames {
public:
    /// The network must outlive it.
    HostNames(ClientNetwork& network, std::vector<std::string> names);

    /// Empty unless the address is the placeholder of a name.
    std::string_view name_of(const Address& target) const { return ticket_.name_of(target); }

    /// As far as is known now. They have the target's port.
    std::vector<Address> addresses_of(const Address& target) const;

    /// Looks the target's name up, if it has one and that was not done just now.
    void refresh(const Address& target, Instant now);

    /// Finds out whether the network has NAT64, if that could be a way to the target.
    void look_for_nat64(const Address& target, Instant now);

    /// Takes in the answers that have come. True if there were any. A failure is written to
    /// `problem`, and leaves the name's earlier addresses in use.
    bool collect(std::string& problem);

private:
    struct Query {
        std::string name;
        std::unique_ptr<NameLookup> lookup{};
        std::vector<Address> addresses{};
        Instant ask_at = Instant::min();
    };

    std::vector<Address> own_addresses_of(const Address& target) const;
    void ask(Query& query, Duration pause, Instant now);

    ClientNetwork& network_;
    Ticket ticket_;  ///< Only its names.
    std::vector<Query> queries_;
    Query nat64_;
};

}  // namespace tactus::detail
