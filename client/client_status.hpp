// What a game may still ask of a client that is in the background, copied as that began.
#pragma once

#include <tactus/client/client.hpp>

namespace tactus::detail {

struct ClientStatus {
    explicit ClientStatus(const Client& client)
        : state(client.state()),
          reason(client.reason()),
          stats(client.stats()),
          ticket(client.ticket()) {}

    ClientState state;
    DisconnectReason reason;
    ClientStats stats;
    std::string ticket;
};

}  // namespace tactus::detail
