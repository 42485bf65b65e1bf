// What a match does with what its game gives out: events, shots, eliminations and travellers.
#include <tactus/core/assert.hpp>
#include <tactus/match/match.hpp>

namespace tactus::detail {
namespace {

using EventBuffer = std::array<std::uint8_t, max_type_index_bytes + max_message_bytes>;

/// How long an eliminated player stays, so that the events which say why reach them.
constexpr Duration time_to_see_why = 2s;

/// Long enough for a client to come back and ask where it has been sent.
constexpr Duration forwarding_time = 15s;

bool is_public(const World& world, EntityId id) {
    return world.contains(id) && !world.map().pool_of_slot(id.slot).kind->declaration().filtered;
}

/// The middle of the cube that holds the point.
Vec3 coarsened(Vec3 point, Fixed cube) {
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t within = (point[axis].raw() % cube.raw() + cube.raw()) % cube.raw();
        point[axis] = Fixed::from_raw(point[axis].raw() - within + cube.raw() / 2);
    }
    return point;
}

}  // namespace

void Match::deliver(Seat seat, Bytes encoded_event, const To& to) {
    if (seat.index >= map().seats() || !world().seat(seat).connected ||
        !session(seat).has_streams() || (to.is_optional && session(seat).events().is_half_full())) {
        return;
    }
    session(seat).queue_event(encoded_event);
    services_->counters.events.add();
    if (observer_ != nullptr) {
        observer_->event_queued(seat, encoded_event);
    }
}

void Match::event(int type, const void* event, const To& to) {
    EventBuffer buffer;
    ByteWriter encoded(buffer);
    encode_message(map().game().events, type, event, encoded);
    for (const std::uint32_t offset : map().game().events[type].entity_offsets()) {
        const auto named = load<EntityId>(static_cast<const std::uint8_t*>(event) + offset);
        if (world().contains(named)) {
            replication_.expedite(named.slot);
        }
    }

    if (spectators_ && to.kind != To::Kind::seats && to.kind != To::Kind::team &&
        (to.kind != To::Kind::witnesses || is_public(world(), to.about))) {
        spectators_->add_event(*services_, encoded.written());
    }
    const auto deliver_if = [&](auto is_recipient) {
        for (int index = 0; index < map().seats(); ++index) {
            if (world().seat(seat_at(index)).connected && is_recipient(seat_at(index))) {
                deliver(seat_at(index), encoded.written(), to);
            }
        }
    };
    switch (to.kind) {
        case To::Kind::everyone:
            deliver_if([&](Seat seat) {
                const std::optional<std::uint32_t> offset =
                    map().game().events[type].position_offset();
                return !offset ||
                       replication_.interest().overlooks(
                           world(), seat,
                           load<Vec3>(static_cast<const std::uint8_t*>(event) + *offset));
            });
            break;
        case To::Kind::team:
            deliver_if([&](Seat seat) { return world().seat(seat).team == to.which_team; });
            break;
        case To::Kind::earshot: deliver_sound(type, event, encoded.written(), to); break;
        case To::Kind::seats:
            deliver(to.first, encoded.written(), to);
            deliver(to.second == to.first ? Seat{} : to.second, encoded.written(), to);
            break;
        case To::Kind::witnesses:
            deliver_if([&](Seat seat) {
                return world().contains(to.about) &&
                       replication_.interest().witnesses(world(), seat, to.about.slot);
            });
    }
}

void Match::deliver_sound(int type, const void* event, Bytes exact, const To& to) {
    const MessageType& sound = map().game().events[type];
    require(sound.position_offset().has_value(),
            "an event sent To::earshot needs a field that locates() it");
    std::memcpy(event_copy_.data(), event, sound.layout().size());
    std::uint8_t* position = event_copy_.data() + *sound.position_offset();
    const auto place = load<Vec3>(position);
    store(position, coarsened(place, settings().sound_precision));
    EventBuffer buffer;
    ByteWriter rough(buffer);
    encode_message(map().game().events, type, event_copy_.data(), rough);

    for (int index = 0; index < map().seats(); ++index) {
        const Seat seat = seat_at(index);
        const std::optional<Vec3> ear = world().position_of(world().seat(seat).viewpoint());
        if (ear && distance_squared(*ear, place) <= squared(to.radius)) {
            deliver(
                seat,
                replication_.interest().overlooks(world(), seat, place) ? exact : rough.written(),
                to);
        }
    }
}

void Match::shot(Seat seat, const Ray& ray, const Impact& impact) {
    if (settings().records_shots) {
        note_shot(seat, ray, impact);
    }
    services_->counters.shots.add();
    services_->counters.hits.add(impact.entity ? 1 : 0);
    if (observer_ != nullptr) {
        observer_->shot(world(), seat, impact);
    }
}

void Match::eliminated(Seat seat) {
    if (settings().after_elimination == AfterElimination::leave && roster_.is_known_to_game(seat)) {
        roster_.dismiss(seat, clock_.instant_of(world().step()) + time_to_see_why);
    }
}

void Match::travel(Seat seat, std::string_view destination, const void* luggage) {
    const Occupant& occupant = roster_[seat];
    if (!roster_.is_known_to_game(seat) || occupant.travelling) {
        return;
    }
    TravelRequest request{{plan_.id, seat, occupant.serial}, destination, occupant.player};
    ByteWriter packed(request.player.luggage.items);
    map().game().luggage.encode(luggage, packed);
    request.player.luggage.count = static_cast<std::uint16_t>(packed.size());
    roster_.begin_travel(seat);
    if (!services_->notices.post(request)) {
        roster_.turn_back(seat, world().step() + 1);
    }
}

void Match::reveal_travel(const SeatGrant& from) {
    if (refusal(from) == DisconnectReason::travelled) {
        roster_.reveal(from.seat);
    }
}

bool Match::finish_travel(const SeatGrant& from, const std::optional<TravelDestination>& to,
                          Instant now) {
    if (refusal(from)) {
        return false;
    }
    if (to) {
        disconnect(from.seat, DisconnectReason::travelled, now);
        note_session(JournalEntry::Kind::left, from.seat, DisconnectReason::travelled);
        roster_.depart(from.seat, *to, now + forwarding_time, next_step(now));
    } else {
        roster_.turn_back(from.seat, next_step(now));
    }
    return true;
}

}  // namespace tactus::detail
