#include <tactus/control/host/matches/seat_index.hpp>
#include <tactus/core/hash.hpp>

namespace tactus::detail {
namespace {

/// One renewal may be lost, and a record still outlives a seat that is held for 60 s.
constexpr Duration seat_renewal_interval = seat_record_lifetime / 3;

std::pair<std::uint64_t, MatchId> seat_entry(std::string_view player, MatchId match) {
    return {hash_bytes(bytes_of(player)), match};
}

}  // namespace

void SeatIndex::update(MatchEntry& entry, const MatchCapture& capture, Instant now,
                       std::vector<SeatRecord>& records) {
    const std::scoped_lock lock(mutex_);
    // Leavers first, as a player may have left one seat for another.
    for (const auto& [seat, player] : capture.changes()) {
        if (const MatchEntry::SeatedPlayer& old = entry.players_by_seat[seat.index];
            old.serial != 0) {
            seats_.extract(seat_entry(old.name.view(), entry.id));
            records.push_back({std::string(old.name.view()), entry.id, Seat{}});
        }
    }
    const bool renews = now >= entry.seats_due;
    for (const auto& [seat, player] : capture.changes()) {
        entry.players_by_seat[seat.index] = player;
        if (player.serial != 0) {
            seats_.insert(seat_entry(player.name.view(), entry.id));
        }
        if (player.serial != 0 && !renews) {
            records.push_back({std::string(player.name.view()), entry.id, seat});
        }
    }
    for (std::size_t index = 0; renews && index < entry.players_by_seat.size(); ++index) {
        if (const MatchEntry::SeatedPlayer& player = entry.players_by_seat[index];
            player.serial != 0) {
            records.push_back({std::string(player.name.view()), entry.id, seat_at(index)});
        }
    }
    entry.seats_due = renews ? now + seat_renewal_interval : entry.seats_due;
}

void SeatIndex::remove(const MatchEntry& entry) {
    const std::scoped_lock lock(mutex_);
    for (const MatchEntry::SeatedPlayer& player : entry.players_by_seat) {
        if (player.serial != 0) {
            seats_.extract(seat_entry(player.name.view(), entry.id));
        }
    }
}

std::vector<MatchId> SeatIndex::matches_of(std::string_view player) const {
    const auto first = seat_entry(player, {});
    std::vector<MatchId> matches;
    const std::scoped_lock lock(mutex_);
    for (auto seat = seats_.lower_bound(first); seat != seats_.end() && seat->first == first.first;
         ++seat) {
        matches.push_back(seat->second);
    }
    return matches;
}

}  // namespace tactus::detail
