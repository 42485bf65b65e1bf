#include <tactus/client/stages/stage.hpp>

namespace tactus::detail {

Stage::Stage(const StageParts& parts)
    : map_(parts.map),
      options_(parts.options),
      stats_(parts.stats),
      events_(parts.events),
      profiler_(parts.profiler),
      clocks_(map_->rate(), parts.welcome) {}

std::optional<AnyEvent> Stage::decode_event(Bytes encoded) const {
    const std::vector<MessageType>& types = map_->game().events;
    std::vector<std::uint8_t> state(largest_struct(types));
    const std::optional<int> type = decode_message(types, encoded, state.data());
    return type ? std::optional(
                      AnyEvent{.type = *type, .step = heard_step_, .state = std::move(state)})
                : std::nullopt;
}

bool Stage::queue_event(Bytes encoded) {
    std::optional<AnyEvent> event = decode_event(encoded);
    if (event) {
        pending_events_.push_back(std::move(*event));
    }
    return event.has_value();
}

bool Stage::pass_event(Bytes encoded) {
    std::optional<AnyEvent> event = decode_event(encoded);
    if (event) {
        event->is_unreliable = true;
        events_.push_back(std::move(*event));
    }
    return event.has_value();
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
