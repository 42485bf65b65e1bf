// One client's copy of a match, lent to the bots of other players who decode nothing themselves.
//
// That client is the scout. Each bot sees the others as the scout's latest snapshot has them, and
// says so in its input, so lag compensation judges its shots as it would a real client's. Its own
// avatar is moved on at the speed that it last had, in place of prediction. The fields that only an
// owner is sent stay as the scout's own were when it joined.
#pragma once

#include <tactus/client/client.hpp>

namespace tactus::detail {

class SharedScene final : private SceneSource {
public:
    explicit SharedScene(const Map& map);

    /// Begins a round of thinking about the step after `now`. It lasts until the scout, which must
    /// be playing, has its next update.
    void begin(Client& scout, Step now);

    /// Has the bot think as the seat's player. False if the scout cannot see that player's avatar.
    bool lend(AnyBot& bot, Seat seat, void* input);

    /// What the bots of this round saw.
    const View& view() const { return view_; }

    const Map& map() const { return world_.map(); }

private:
    /// A seat's avatar, as it was when last seen.
    struct Sighting {
        EntityId avatar;
        std::uint8_t teleports = 0;
        Step step;
        Vec3 position;
        Vec3 stride;  ///< How far it moves in one step.

        void note(const EntityHeader& header, Vec3 place, Step seen_at);
    };

    /// The fields of an avatar that other players are not sent.
    struct OwnerFields {
        const Kind* kind = nullptr;
        std::optional<std::uint32_t> position_offset;
        std::vector<std::pair<Column, Code>> fields;
    };

    const World& drawn() const override { return world_; }
    void draw_pool(const Pool& /*pool*/) override {}
    void draw_slot(int /*slot*/) override {}
    Seat seat() const override { return seat_; }
    EntityId avatar() const override { return avatar_; }
    bool has_left_view(EntityId id) const override { return scout_->has_left_view(id); }
    bool send_command(int /*type*/, const void* /*command*/) override { return false; }

    void copy_owner_fields(EntityId scout_avatar);
    EntityId avatar_of(Seat seat);

    World world_;
    const Client* scout_ = nullptr;
    View view_;
    OwnerFields owner_fields_;
    std::vector<Sighting> sightings_;  ///< By seat.
    bool has_sought_avatars_ = false;

    Seat seat_;
    EntityId avatar_;
};

}  // namespace tactus::detail
