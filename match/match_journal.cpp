// What a match writes in its journal.
#include <array>

#include <tactus/match/match.hpp>

namespace tactus::detail {

[[gnu::noinline]] void Match::note(JournalEntry entry) {
    entry.step = world().step();
    if (entry.actor_name.empty()) {
        entry.actor_name = roster_.name_in_game(entry.actor);
    }
    entry.target_name = roster_.name_in_game(entry.target);
    if (!journal_.add(entry)) {
        services_->counters.history_dropped.add();
    }
}

void Match::note_session(JournalEntry::Kind kind, Seat seat, DisconnectReason reason) {
    const Occupant& occupant = roster_[seat];
    if (!occupant.has_connected) {
        return;
    }
    const PacketWindow& heard = players_[seat.index].steps_heard;
    note({.kind = kind,
          .actor = seat,
          .actor_name = occupant.player.name.view(),
          .serial = occupant.serial,
          .address = session(seat).address(),
          .last_acknowledged = {heard.empty() ? 0 : static_cast<std::int64_t>(heard.end()) - 1},
          .reason = reason});
}

void Match::note_shot(Seat seat, const Ray& ray, const Impact& impact) {
    const bool has_hit = world().contains(impact.entity);
    note({.kind = JournalEntry::Kind::shot,
          .actor = seat,
          .target = has_hit ? world().header_of(impact.entity.slot).owner : Seat{},
          .position = ray.origin});
}

/// As things stand when the game finishes, before anyone leaves; or else when the match is ended.
void Match::settle_outcome() {
    if (std::exchange(has_outcome_, true)) {
        return;
    }
    outcome_.resize(outcome_.capacity());
    ByteWriter out(outcome_);
    map().game().write_outcome(world(), out);
    outcome_.resize(out.size());
}

void Match::record(int type, const void* event, const About& about) {
    if (!journal_.is_kept()) {
        return;
    }
    std::array<std::uint8_t, max_message_bytes> buffer;
    ByteWriter fields(buffer);
    map().game().events[type].encode(event, fields);
    note({.kind = JournalEntry::Kind::event,
          .actor = about.actor,
          .target = about.target,
          .position = about.position,
          .type = type,
          .fields = fields.written()});
}

void Match::post(int type, const void* message, Seat about) {
    std::array<std::uint8_t, max_backend_message_bytes> buffer;
    ByteWriter fields(buffer);
    map().game().outbox[type].encode(message, fields);
    services_->counters.outbox_messages.add();
    note({.kind = JournalEntry::Kind::message,
          .actor = about,
          .type = type,
          .fields = fields.written()});
}

}  // namespace tactus::detail
