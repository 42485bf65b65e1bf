// A game's bot at the controls of a real client.
#pragma once

#include <tactus/client/client.hpp>

namespace tactus::detail {

class BotPlayer {
public:
    BotPlayer(const GameType& game, std::uint64_t seed)
        : bot_(game.make_bot(seed)), input_(game.input.layout().size()) {}

    /// Looks at what is on screen and sets the input, as a player does before each update.
    void play(Client& client) {
        if (client.state() == ClientState::playing) {
            bot_->think(client, input_.data());
            client.set_input(input_.data());
        }
    }

private:
    std::unique_ptr<AnyBot> bot_;
    std::vector<std::uint8_t> input_;
};

}  // namespace tactus::detail
