// What a match has to tell the world outside: its history, its outbox and its result. The shard
// writes it, and the control plane takes it away together with each checkpoint.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include <tactus/core/address.hpp>
#include <tactus/core/ids.hpp>
#include <tactus/net/protocol/reasons.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus::detail {

/// Its views point into the bytes that it was read from.
struct JournalEntry {
    /// The numbers are stored.
    enum class Kind : std::uint8_t {
        event = 0,
        shot = 1,
        flagged = 2,
        joined = 3,
        disconnected = 4,
        reconnected = 5,
        left = 6,
        message = 7,
        ended = 8,
    };

    Kind kind = Kind::event;
    std::uint64_t sequence = 0;  ///< From 1. After a restore it goes on from the checkpoint's.
    Step step{};
    Seat actor{};
    std::string_view actor_name{};
    Seat target{};
    std::string_view target_name{};
    std::optional<Vec3> position{};

    /// An encoded struct: of the game's `events[type]`, its `outbox[type]`, or its `outcome`.
    int type = 0;
    Bytes fields{};

    // Only for the kinds that concern a player's session.
    std::uint64_t serial = 0;
    Address address{};
    Step last_acknowledged{};                             ///< The newest step whose input arrived.
    DisconnectReason reason = DisconnectReason::unknown;  ///< Also why the match ended.

    bool is_of_a_session() const { return kind >= Kind::joined && kind <= Kind::left; }

    void write(ByteWriter& out) const;

    /// None at the end, or if the bytes are damaged; then the reader has failed.
    static std::optional<JournalEntry> read(ByteReader& in);
};

class Journal {
public:
    /// A journal that is not `kept` takes no memory and forgets all that it is given.
    Journal(const Map& map, bool kept);

    bool is_kept() const { return !bytes_.empty(); }

    /// Numbers the entry and keeps it. False if it is history and there is no room. There is room
    /// for the end, and for the messages of a step that began with `has_room_for_a_step`.
    bool add(JournalEntry entry);
    bool has_room_for_a_step() const { return size_ + step_room_ <= capacity() - end_room_; }

    Bytes bytes() const { return Bytes(bytes_).first(size_); }
    void clear() { size_ = 0; }
    Bytes room() const { return bytes_; }
    std::size_t capacity() const { return bytes_.size(); }

    /// The sequence number of the last entry.
    std::uint64_t sequence() const { return sequence_; }
    void continue_from(std::uint64_t sequence) { sequence_ = std::max(sequence, last_used_); }

    /// Numbers up to this one have been used elsewhere, so a restore goes on from no earlier one.
    void skip_past(std::uint64_t sequence) { last_used_ = sequence; }

private:
    std::size_t history_room_ = 0;
    std::size_t step_room_ = 0;
    std::size_t end_room_ = 0;
    std::vector<std::uint8_t> bytes_;
    std::size_t size_ = 0;
    std::uint64_t sequence_ = 0;
    std::uint64_t last_used_ = 0;
};

}  // namespace tactus::detail
