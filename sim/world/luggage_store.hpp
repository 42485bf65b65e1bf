// Room for the encoded luggage of a number of players, each as large as the game's can be.
#pragma once

#include <tactus/sim/world/game_type.hpp>

namespace tactus::detail {

class LuggageStore {
public:
    /// With no game, or one with less luggage, each has the room that every release has accepted.
    static std::size_t room_for_each(const GameType* game) {
        return std::max<std::size_t>(256, game != nullptr ? game->luggage.max_bytes() : 0);
    }

    LuggageStore(std::size_t count, const GameType* game)
        : room_(room_for_each(game)), sizes_(count), bytes_(count * room_) {}

    std::size_t room() const { return room_; }
    Bytes operator[](std::size_t index) const {
        return Bytes(bytes_).subspan(index * room_, sizes_[index]);
    }

    /// False, and no change, if it is too long.
    bool put(std::size_t index, Bytes luggage) {
        if (luggage.size() > room_) {
            return false;
        }
        sizes_[index] = static_cast<std::uint16_t>(luggage.size());
        std::ranges::copy(luggage, &bytes_[index * room_]);
        return true;
    }

private:
    std::size_t room_;
    std::vector<std::uint16_t> sizes_;
    std::vector<std::uint8_t> bytes_;
};

}  // namespace tactus::detail
