// One client's view of a match, lent to the bots of other players who decode nothing themselves.
//
// Each sees the others just as the scout does, and claims the scout's view in its inputs, so lag
// compensation judges its shots as it would a real client's. Its own avatar is extrapolated from
// the last two snapshots, in place of prediction. The fields that only an owner is sent stay as the
// scout's own were when it joined.
#pragma once

#include <tactus/client/client.hpp>

namespace tactus {

class BorrowedScene final : private SceneSource {
public:
    /// The scout must be playing, here and in `begin`.
    explicit BorrowedScene(Client& scout);

    /// For a round of thinking about the step after `now`. It lasts until the scout's next frame.
    void begin(Client& scout, Step now);

    /// Has the bot think as the seat's player. False if the scout cannot see that player's avatar.
    bool lend(AnyBot& bot, Seat seat, void* input);

    const Map& map() const { return world_.map(); }

private:
    const World& drawn() const override { return world_; }
    void draw_pool(const Pool& pool) override;
    void draw_slot(int slot) override;
    Seat seat() const override { return seat_; }
    EntityId avatar() const override { return avatar_; }
    bool has_left_view(EntityId id) const override { return received_->has_left_view(id); }
    bool send_command(int /*type*/, const void* /*command*/) override { return false; }

    EntityId avatar_of(Seat seat);

    World world_;
    const ReceivedWorld* received_ = nullptr;
    View others_;
    View own_;
    std::vector<std::uint64_t> drawn_slots_;

    std::vector<EntityId> avatars_;  ///< By seat.
    bool has_sought_avatars_ = false;
    const Kind* newcomer_kind_ = nullptr;
    std::vector<std::uint8_t> newcomer_;  ///< The scout's avatar as it first was.
    std::vector<std::uint8_t> set_aside_;

    Seat seat_;
    EntityId avatar_;
};

}  // namespace tactus
