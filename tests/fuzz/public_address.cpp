// Advertised names, as an operator writes them and as a lease carries them.
#include <tactus/control/cluster/lease.hpp>
#include <tactus/net/protocol/ticket.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {

std::vector<ByteVector> seeds() {
    const HostLease lease{.addresses = {Address{}}, .advertised = {{"play.example", 7}}};
    return text_seeds({"play.example:7777", "Host-7.", "[::1]", "192.0.2.1:1", lease.to_text()});
}

void run(Bytes input) {
    if (const std::optional<PublicAddress> read = parse_public_address(text_of(input))) {
        require(parse_public_address(to_string(*read)) == read, "an address reads back");
        Ticket ticket;
        ticket.routes = {{read->is_named() ? ticket.add_name(read->name, 1) : read->address}};
        require(Ticket::from_text(ticket.to_text()).has_value(), "a ticket can carry it");
    }
    if (const std::optional<HostLease> lease = HostLease::from_text(text_of(input))) {
        to_string(lease->main_address());
    }
}

}  // namespace tactus::detail::fuzz
