// One tick's unreliable events, by seat. They never outlast the tick, so a shard has one store for
// all its matches.
#pragma once

#include <tactus/core/ids.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/net/protocol/unreliable.hpp>

namespace tactus::detail {

class UnreliableEvents {
public:
    UnreliableEvents() : ends_(max_seats) {
        entries_.reserve(most_entries);
        bytes_.reserve(most_bytes);
    }

    /// False if the tick has too many.
    bool add(Seat seat, Bytes event) {
        // An event for many players is kept once.
        const bool is_repeat =
            !entries_.empty() && std::ranges::equal(bytes_of(entries_.back()), event);
        if (entries_.size() == most_entries || bytes_.size() + event.size() > most_bytes) {
            return false;
        }
        if (!is_repeat) {
            bytes_.insert(bytes_.end(), event.begin(), event.end());
        }
        entries_.push_back({static_cast<std::uint32_t>(bytes_.size() - event.size()),
                            static_cast<std::uint16_t>(event.size()), seat});
        Ends& ends = ends_[seat.index];
        const auto number = static_cast<std::uint16_t>(entries_.size());
        (ends.last == 0 ? ends.first : entries_[ends.last - 1].next) = number;
        ends.last = number;
        return true;
    }

    bool has_any(Seat seat) const { return !entries_.empty() && ends_[seat.index].first != 0; }

    /// In the order that they were added.
    void each(Seat seat, const auto& visit) const {
        for (int number = ends_[seat.index].first; number != 0;
             number = entries_[number - 1].next) {
            visit(bytes_of(entries_[number - 1]));
        }
    }

    void clear() {
        for (const Entry& entry : entries_) {
            ends_[entry.seat.index] = {};
        }
        entries_.clear();
        bytes_.clear();
    }

private:
    static constexpr std::size_t most_entries = 32768;
    static constexpr std::size_t most_bytes = 256 << 10;

    // Entries are numbered from 1, and 0 is none.
    struct Entry {
        std::uint32_t offset = 0;
        std::uint16_t size = 0;
        Seat seat;
        std::uint16_t next = 0;
    };

    struct Ends {
        std::uint16_t first = 0;
        std::uint16_t last = 0;
    };

    Bytes bytes_of(const Entry& entry) const {
        return Bytes(bytes_).subspan(entry.offset, entry.size);
    }

    std::vector<Entry> entries_;
    std::vector<std::uint8_t> bytes_;
    std::vector<Ends> ends_;  ///< By seat.
};

}  // namespace tactus::detail
