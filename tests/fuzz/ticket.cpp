// Tickets as a player pastes them, and tokens as a gateway is sent them.
#include <tactus/net/protocol/ticket.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {
namespace {

constexpr Key cluster_secret{1};
constexpr SeatGrant only_tenancy{{1}, {2}, 3};

void read_text(std::string_view text) {
    if (const std::optional<Ticket> ticket = Ticket::from_text(text)) {
        const Ticket again = Ticket::from_text(ticket->to_text()).value();
        require(again.routes == ticket->routes && again.token == ticket->token &&
                    again.names == ticket->names && again.certificates == ticket->certificates &&
                    again.webtransport_port == ticket->webtransport_port,
                "a ticket reads back from its text");
        for (const Route& route : ticket->routes) {
            require(ticket->name_of(route.address).size() <= Ticket::max_name_bytes,
                    "a name keeps to its limit");
        }
    }
}

/// Damaged text fails its check value, so the fields are also damaged before that is made.
void read_as_fields(Bytes input) {
    Ticket ticket = Ticket::issue(ClusterKey(cluster_secret), only_tenancy, {});
    ByteReader in(input.first(std::min<std::size_t>(input.size(), 600)));
    const Bytes after_token = in.sized_bytes();
    ticket.token.insert(ticket.token.end(), after_token.begin(), after_token.end());
    ticket.routes.push_back(Route::read(in));
    while (!in.at_end()) {
        ticket.names.emplace_back(text_of(in.sized_bytes()));
    }
    read_text(ticket.to_text());
}

}  // namespace

std::vector<ByteVector> seeds() {
    const Ticket ticket = Ticket::issue(ClusterKey(cluster_secret), only_tenancy, {{}, {}});
    Ticket named = ticket;
    named.routes.push_back({named.add_name("play.example", 7777)});
    named.webtransport_port = 7778;
    named.certificates = {{1}, {2}, {3}};
    const std::string offer(34, '\1');
    return text_seeds({ticket.to_text(), named.to_text(), text_of(ticket.token),
                       std::string(text_of(ticket.token)) + offer,
                       '\x22' + offer + std::string(19, '\1') + "\4play"});
}

void run(Bytes input) {
    read_text(text_of(input));
    read_as_fields(input);
    const std::optional<Token> token = ClusterKey(cluster_secret).open(input);
    require(!token || token->grant == only_tenancy, "only what was sealed opens");
}

}  // namespace tactus::detail::fuzz
