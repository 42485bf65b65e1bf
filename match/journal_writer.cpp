#include <tactus/core/compiler.hpp>
#include <tactus/match/journal_writer.hpp>

namespace tactus::detail {

JournalWriter::JournalWriter(const MatchContext& context)
    : context_(context), journal_(context.map(), context.plan.keeps_journal) {
    outcome_.reserve(context.map().game().outcome.max_bytes());
}

TACTUS_NOINLINE bool JournalWriter::add(JournalEntry entry) {
    entry.step = context_.world().step();
    const bool is_added = journal_.add(entry);
    if (!is_added && context_.services != nullptr) {
        context_.counters().history_dropped.add();
    }
    return is_added;
}

bool JournalWriter::add_with_names(JournalEntry entry, const Roster& roster) {
    entry.actor_name = roster.name_in_game(entry.actor);
    entry.target_name = roster.name_in_game(entry.target);
    return add(entry);
}

bool JournalWriter::add_event(int type, const void* event, const About& about,
                              const Roster& roster) {
    if (!journal_.is_kept()) {
        return true;
    }
    std::array<std::uint8_t, max_message_bytes> buffer;
    ByteWriter fields(buffer);
    context_.map().game().events[type].encode(event, fields);
    return add_with_names({.kind = JournalEntry::Kind::event,
                           .actor = about.actor,
                           .target = about.target,
                           .position = about.position,
                           .type = type,
                           .fields = fields.written()},
                          roster);
}

void JournalWriter::add_message(int type, const void* message, Seat about, const Roster& roster) {
    std::array<std::uint8_t, max_outbox_message_bytes> buffer;
    ByteWriter fields(buffer);
    context_.map().game().outbox[type].encode(message, fields);
    if (context_.services != nullptr) {
        context_.counters().outbox_messages.add();
    }
    add_with_names({.kind = JournalEntry::Kind::message,
                    .actor = about,
                    .type = type,
                    .fields = fields.written()},
                   roster);
}

void JournalWriter::add_shot(Seat seat, const Ray& ray, const Impact& impact,
                             const Roster& roster) {
    const World& world = context_.world();
    const bool has_hit = world.contains(impact.entity);
    add_with_names({.kind = JournalEntry::Kind::shot,
                    .actor = seat,
                    .target = has_hit ? world.header_of(impact.entity.slot).owner : Seat{},
                    .position = ray.origin},
                   roster);
}

void JournalWriter::settle_outcome() {
    if (std::exchange(has_outcome_, true)) {
        return;
    }
    outcome_.resize(outcome_.capacity());
    ByteWriter out(outcome_);
    context_.map().game().write_outcome(context_.world(), out);
    outcome_.resize(out.size());
}

void JournalWriter::add_end(DisconnectReason reason) {
    settle_outcome();
    add({.kind = JournalEntry::Kind::ended, .fields = outcome_, .reason = reason});
}

void JournalWriter::save(ByteWriter& out) const {
    out.u64(journal_.sequence());
    out.u8(has_outcome_ ? 1 : 0);
    out.sized_bytes(outcome_);
}

void JournalWriter::restore(ByteReader& in) {
    journal_.continue_from(in.u64());
    has_outcome_ = in.u8() != 0;
    const Bytes outcome = in.sized_bytes();
    if (outcome.size() > outcome_.capacity()) {
        in.fail();
        return;
    }
    outcome_.assign(outcome.begin(), outcome.end());
}

}  // namespace tactus::detail
