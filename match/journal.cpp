#include <tactus/core/assert.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/match/journal.hpp>

namespace tactus::detail {
namespace {

/// The most bytes that an entry takes, apart from its `fields`.
constexpr std::size_t most_entry_bytes = 96 + 2 * max_player_name_bytes;

/// A few seconds of a busy game, or every player leaving at once.
constexpr std::size_t history_bytes_per_seat = 320;
constexpr std::size_t least_history_bytes = 4096;

}  // namespace

void JournalEntry::write(ByteWriter& out) const {
    out.u8(static_cast<std::uint8_t>(kind));
    out.u64(sequence);
    out.u64(step.number);
    out.u16(actor.index);
    out.sized_bytes(bytes_of(actor_name));
    out.u16(target.index);
    out.sized_bytes(bytes_of(target_name));
    out.u8(position ? 1 : 0);
    for (int axis = 0; position && axis < 3; ++axis) {
        out.u32((*position)[axis].raw());
    }
    out.varint(static_cast<std::uint32_t>(type));
    out.sized_bytes(fields);
    out.u8(static_cast<std::uint8_t>(reason));
    if (is_of_a_session()) {
        out.u64(serial);
        out.bytes(address.ip);
        out.u16(address.port);
        out.u64(last_acknowledged.number);
    }
}

std::optional<JournalEntry> JournalEntry::read(ByteReader& in) {
    if (in.at_end()) {
        return {};
    }
    JournalEntry entry{.kind = static_cast<Kind>(in.u8()),
                       .sequence = in.u64(),
                       .step = {static_cast<std::int64_t>(in.u64())},
                       .actor = {in.u16()},
                       .actor_name = text_of(in.sized_bytes()),
                       .target = {in.u16()},
                       .target_name = text_of(in.sized_bytes())};
    if (in.u8() != 0) {
        entry.position = {Fixed::from_raw(in.u32()), Fixed::from_raw(in.u32()),
                          Fixed::from_raw(in.u32())};
    }
    entry.type = static_cast<int>(in.varint());
    entry.fields = in.sized_bytes();
    entry.reason = disconnect_reason_from(in.u8());
    if (entry.is_of_a_session()) {
        entry.serial = in.u64();
        entry.address = {in.array<16>(), in.u16()};
        entry.last_acknowledged = {static_cast<std::int64_t>(in.u64())};
    }
    if (entry.kind > Kind::ended || entry.type < 0) {
        in.fail();
    }
    return in.ok() ? std::optional(entry) : std::nullopt;
}

Journal::Journal(const Map& map, bool kept) {
    if (!kept) {
        return;
    }
    const GameType& game = map.game();
    history_room_ = least_history_bytes + history_bytes_per_seat * map.seats();
    if (!game.outbox.empty()) {
        step_room_ = max_posts_per_step(map.seats()) * (most_entry_bytes + longest_of(game.outbox));
    }
    end_room_ = most_entry_bytes + game.outcome.max_bytes();
    bytes_.resize(history_room_ + 2 * step_room_ + end_room_);
}

bool Journal::add(JournalEntry entry) {
    if (!is_kept()) {
        return true;
    }
    const bool is_history = entry.kind < JournalEntry::Kind::message;
    // History never reaches into the room that was promised to this step's messages.
    const std::size_t end = is_history ? std::max(history_room_, size_) : capacity();
    ByteWriter out(MutableBytes(bytes_).subspan(size_, end - size_));
    entry.sequence = sequence_ + 1;
    entry.write(out);
    require(out.ok() || is_history, "the journal has room for what may not be lost");
    if (out.ok()) {
        size_ += out.size();
        ++sequence_;
    }
    return out.ok();
}

}  // namespace tactus::detail
