// Tickets as a player pastes them, and tokens as a gateway is sent them.
#include <tactus/net/protocol/ticket.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {
namespace {

constexpr Key cluster_secret{1};
constexpr SeatGrant only_tenancy{{1}, {2}, 3};

}  // namespace

std::vector<ByteVector> seeds() {
    const Ticket ticket = Ticket::issue(ClusterKey(cluster_secret), only_tenancy, {{}, {}});
    return text_seeds({ticket.to_text(), text_of(ticket.token)});
}

void run(Bytes input) {
    if (const std::optional<Ticket> ticket = Ticket::from_text(text_of(input))) {
        const Ticket again = Ticket::from_text(ticket->to_text()).value();
        require(again.routes == ticket->routes && again.token == ticket->token,
                "a ticket reads back from its text");
    }
    const std::optional<Token> token = ClusterKey(cluster_secret).open(input);
    require(!token || token->grant == only_tenancy, "only what was sealed opens");
}

}  // namespace tactus::detail::fuzz
