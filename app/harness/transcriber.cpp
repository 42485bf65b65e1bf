#include <tactus/app/harness/transcriber.hpp>
#include <tactus/sim/schema/saved_layout.hpp>

namespace tactus::detail {
namespace {

StructBytes decoded_struct(const MessageType& type, Bytes encoded) {
    StructBytes object(type.layout().size());
    ByteReader in(encoded);
    type.decode(in, object.data());
    return object;
}

constexpr std::array<std::pair<Seat::LeaveReason, DisconnectReason>, 6> leave_reasons{{
    {Seat::LeaveReason::left, DisconnectReason::left},
    {Seat::LeaveReason::timed_out, DisconnectReason::seat_lost},
    {Seat::LeaveReason::kicked, DisconnectReason::kicked},
    {Seat::LeaveReason::eliminated, DisconnectReason::eliminated},
    {Seat::LeaveReason::travelled, DisconnectReason::travelled},
    {Seat::LeaveReason::client_error, DisconnectReason::protocol_error},
}};

Seat::LeaveReason reason_for_leaving(const Occupant& occupant) {
    if (occupant.kicked && occupant.ended_by != DisconnectReason::travelled) {
        return Seat::LeaveReason::kicked;
    }
    for (const auto& [told, released] : leave_reasons) {
        if (released == occupant.ended_by) {
            return told;
        }
    }
    return Seat::LeaveReason::client_error;
}

}  // namespace

std::optional<DisconnectReason> release_for(Seat::LeaveReason reason) {
    for (const auto& [told, released] : leave_reasons) {
        if (told == reason) {
            return released;
        }
    }
    return {};
}

void Transcriber::event_queued(Step step, Seat seat, Bytes encoded) {
    StructBytes event(largest_struct(game_.events));
    const int type = *decode_message(game_.events, encoded, event.data());
    if (seat) {
        transcript_.events.back().received[seat] = std::move(event);
    } else {
        transcript_.events.push_back({step, type, std::move(event)});
    }
}

void Transcriber::journey_began(const TravelRequest& request) {
    const PlayerInfo& player = request.player;
    transcript_.journeys.push_back(
        {request.journey.step, request.from.seat, std::string(player.name.view()),
         std::string(request.map.view()), decoded_struct(game_.luggage, luggage_bytes(player))});
}

void Transcriber::take(Journal& journal, const Roster& roster) {
    using enum JournalEntry::Kind;
    ByteReader in(journal.bytes());
    while (const std::optional<JournalEntry> entry = JournalEntry::read(in)) {
        const std::string player(entry->actor_name);
        if (entry->kind == event || entry->kind == message) {
            const auto& types = entry->kind == event ? game_.events : game_.outbox;
            (entry->kind == event ? transcript_.records : transcript_.outbox)
                .push_back({entry->step,
                            entry->type,
                            decoded_struct(types[entry->type], entry->fields),
                            {entry->actor, entry->target, entry->position},
                            player});
        } else if (entry->kind == left && entry->reason != DisconnectReason::match_ended) {
            transcript_.departures.push_back(
                {entry->step, entry->actor, player, reason_for_leaving(roster[entry->actor])});
        } else if (entry->kind == ended) {
            outcome_ = decoded_struct(game_.outcome, entry->fields);
        }
    }
    journal.clear();
}

void Transcriber::settle_outcome(const World& world) {
    outcome_ = decoded_struct(
        game_.outcome, written_by([&](ByteWriter& out) { game_.write_outcome(world, out); }));
}

}  // namespace tactus::detail
