#include <tactus/core/assert.hpp>
#include <tactus/match/event_router.hpp>

namespace tactus::detail {
namespace {

using EventBuffer = std::array<std::uint8_t, max_type_index_bytes + max_message_bytes>;

/// The middle of the cube that holds the point.
Vec3 coarsened(Vec3 point, Fixed cube) {
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t within = (point[axis].raw() % cube.raw() + cube.raw()) % cube.raw();
        point[axis] = Fixed::from_raw(point[axis].raw() - within + cube.raw() / 2);
    }
    return point;
}

}  // namespace

EventRouter::EventRouter(const MatchContext& context, Seats& seats, SnapshotSource& snapshots,
                         const std::unique_ptr<Spectators>& spectators)
    : context_(context),
      seats_(seats),
      snapshots_(snapshots),
      spectators_(spectators),
      rough_copy_(largest_struct(context.map().game().events)) {}

void EventRouter::deliver(Seat seat, Bytes encoded, const To& to) {
    if (seat.index >= context_.map().seats() || !context_.world().seat(seat).connected) {
        return;
    }
    Session& session = seats_.session(seat);
    if (to.is_unreliable && session.can(takes_unreliable_events)) {
        const bool is_kept = context_.services->unreliable_events.add(seat, encoded);
        (is_kept ? context_.counters().events : context_.counters().unreliable_dropped).add();
        return;
    }
    if (!session.has_streams() || (to.is_optional && session.events().is_half_full())) {
        return;
    }
    session.queue_event(encoded);
    context_.counters().events.add();
    if (context_.observer != nullptr) {
        context_.observer->event_queued(seat, encoded);
    }
}

bool EventRouter::is_for_spectators(const To& to) const {
    if (to.kind == To::Kind::witnesses) {
        return context_.world().contains(to.about) &&
               !context_.map().pool_of_slot(to.about.slot).kind->declaration().filtered;
    }
    return to.kind != To::Kind::seats && to.kind != To::Kind::team;
}

void EventRouter::route(int type, const void* event, const To& to) {
    const World& world = context_.world();
    const std::span<const MessageType> types = context_.map().game().events;
    const auto* fields = static_cast<const std::uint8_t*>(event);
    EventBuffer buffer;
    ByteWriter out(buffer);
    encode_message(types, type, event, out);
    const Bytes encoded = out.written();
    // An observer hears of each event once for nobody, and then for each recipient.
    if (context_.observer != nullptr) {
        context_.observer->event_queued({}, encoded);
    }

    for (const std::uint32_t offset : types[type].entity_offsets()) {
        if (const auto named = load<EntityId>(fields + offset); world.contains(named)) {
            snapshots_.expedite(named.slot);
        }
    }
    if (spectators_ && is_for_spectators(to)) {
        spectators_->add_event(*context_.services, encoded);
    }
    const auto deliver_if = [&](auto is_recipient) {
        for (int index = 0; index < world.map().seats(); ++index) {
            if (const Seat seat = seat_at(index);
                world.seat(seat).connected && is_recipient(seat)) {
                deliver(seat, encoded, to);
            }
        }
    };
    const Interest& interest = snapshots_.interest();
    const std::optional<std::uint32_t> position = types[type].position_offset();
    switch (to.kind) {
        case To::Kind::everyone:
            deliver_if([&](Seat seat) {
                return !position || interest.overlooks(world, seat, load<Vec3>(fields + *position));
            });
            break;
        case To::Kind::team:
            deliver_if([&](Seat seat) { return world.seat(seat).team == to.which_team; });
            break;
        case To::Kind::earshot: route_sound(type, event, encoded, to); break;
        case To::Kind::seats:
            deliver(to.first, encoded, to);
            deliver(to.second == to.first ? Seat{} : to.second, encoded, to);
            break;
        case To::Kind::witnesses:
            deliver_if([&](Seat seat) {
                return world.contains(to.about) && interest.witnesses(world, seat, to.about.slot);
            });
    }
}

void EventRouter::route_sound(int type, const void* event, Bytes exact, const To& to) {
    const World& world = context_.world();
    const std::span<const MessageType> types = context_.map().game().events;
    const MessageType& sound = types[type];
    require(sound.position_offset().has_value(),
            "an event sent To::earshot needs a field that locates() it");
    std::memcpy(rough_copy_.data(), event, sound.layout().size());
    std::uint8_t* position = rough_copy_.data() + *sound.position_offset();
    const auto place = load<Vec3>(position);
    store(position, coarsened(place, context_.settings().sound_precision));
    EventBuffer buffer;
    ByteWriter rough(buffer);
    encode_message(types, type, rough_copy_.data(), rough);

    for (int index = 0; index < world.map().seats(); ++index) {
        const Seat seat = seat_at(index);
        const std::optional<Vec3> ear = world.position_of(world.seat(seat).viewpoint());
        if (ear && distance_squared(*ear, place) <= squared(to.radius)) {
            const bool sees_it = snapshots_.interest().overlooks(world, seat, place);
            deliver(seat, sees_it ? exact : rough.written(), to);
        }
    }
}

}  // namespace tactus::detail
