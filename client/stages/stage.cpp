#include <tactus/client/stages/stage.hpp>

namespace tactus::detail {

Stage::Stage(const StageParts& parts)
    : map_(parts.map),
      options_(parts.options),
      stats_(parts.stats),
      events_(parts.events),
      clocks_(map_->rate(), parts.welcome) {}

bool Stage::queue_event(Bytes encoded) {
    const std::vector<MessageType>& types = map_->game().events;
    AnyEvent event{.step = heard_step_, .state = std::vector<std::uint8_t>(largest_struct(types))};
    const std::optional<int> type = decode_message(types, encoded, event.state.data());
    if (type) {
        event.type = *type;
        pending_events_.push_back(std::move(event));
    }
    return type.has_value();
}

void Stage::release_events(Step shown) {
    for (; !pending_events_.empty() && pending_events_.front().step <= shown;
         pending_events_.pop_front()) {
        events_.push_back(std::move(pending_events_.front()));
    }
}

EntityId avatar_in(const World& world, Seat seat) {
    EntityId avatar;
    world.each_slot(world.alive(), [&](int slot) {
        if (world.header_of(slot).is_avatar && world.header_of(slot).owner == seat) {
            avatar = world.id_of(slot);
        }
    });
    return avatar;
}

}  // namespace tactus::detail
