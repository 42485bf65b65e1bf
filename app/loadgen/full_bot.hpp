// The game's bot on a real client, which decodes, predicts and checks all that it is sent.
#pragma once

#include <tactus/app/loadgen/bot_sockets.hpp>
#include <tactus/client/bot_player.hpp>

namespace tactus::detail {

/// What the bots of one thread share. It outlives them.
struct BotServices {
    const GameType& game;
    ClientOptions options;
    BotSockets sockets;
    Random seeds;
    BotStatistics statistics{};
    std::optional<Junk> junk{};  ///< If there is one, it records what full bots send.
};

class FullBot {
public:
    FullBot(BotServices& services, std::string_view ticket, Instant now);

    /// Call it before an update, and before BotSockets::deliver.
    void listen() { socket_.expect(); }

    void run_update(Instant now);

    /// Acts as a new process on a new port, which has nothing but the ticket.
    void restart(Instant now);

    void leave(Instant now) { client_->leave(socket_, now); }

    Client& client() { return *client_; }

private:
    void count_traffic();

    BotServices& services_;
    Inbox inbox_;
    BotSocket socket_;
    BotStateTracker state_tracker_;
    BotPlayer player_;
    ClientStats counted_;
    bool is_returning_ = false;
    std::optional<Client> client_;
};

}  // namespace tactus::detail
