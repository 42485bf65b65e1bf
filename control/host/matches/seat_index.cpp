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

void SeatIndex::update(Custody& custody, const Capture& capture, Instant now,
                       std::vector<SeatRecord>& records) {
    const std::scoped_lock lock(mutex_);
    // Leavers first, as a player may have left one seat for another.
    for (const auto& [seat, occupant] : capture.changes()) {
        if (const Custody::Occupant& old = custody.occupants[seat.index]; old.serial != 0) {
            seats_.extract(seat_entry(old.name.view(), custody.id));
            records.push_back({std::string(old.name.view()), custody.id, Seat{}});
        }
    }
    const bool renews = now >= custody.seats_due;
    for (const auto& [seat, occupant] : capture.changes()) {
        custody.occupants[seat.index] = occupant;
        if (occupant.serial != 0) {
            seats_.insert(seat_entry(occupant.name.view(), custody.id));
        }
        if (occupant.serial != 0 && !renews) {
            records.push_back({std::string(occupant.name.view()), custody.id, seat});
        }
    }
    for (std::size_t index = 0; renews && index < custody.occupants.size(); ++index) {
        if (const Custody::Occupant& occupant = custody.occupants[index]; occupant.serial != 0) {
            records.push_back({std::string(occupant.name.view()), custody.id, seat_at(index)});
        }
    }
    custody.seats_due = renews ? now + seat_renewal_interval : custody.seats_due;
}

void SeatIndex::remove(const Custody& custody) {
    const std::scoped_lock lock(mutex_);
    for (const Custody::Occupant& occupant : custody.occupants) {
        if (occupant.serial != 0) {
            seats_.extract(seat_entry(occupant.name.view(), custody.id));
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
