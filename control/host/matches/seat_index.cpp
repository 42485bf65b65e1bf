#include <tactus/control/host/matches/host_status.hpp>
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

void SeatIndex::set_seated(std::string_view player, MatchId match, bool is_seated) {
    const auto entry = seat_entry(player, match);
    auto& [mutex, seats] = stripes_[entry.first % stripes_.size()];
    const std::scoped_lock lock(mutex);
    if (is_seated) {
        seats.insert(entry);
    } else {
        seats.extract(entry);
    }
}

void SeatIndex::list_in_pools(const MatchEntry& entry, int seats,
                              std::vector<Vacancy>& vacancies) const {
    const HostLease& self = status_->identity();
    const auto list_in = [&](const MatchOptions& options) {
        const std::string pool = pool_name(entry.map->name(), options);
        vacancies.push_back(
            {vacancies_key(pool, self.zone, entry.map->game().build_id, entry.is_persistent),
             entry.id, self.id, seats});
    };
    if (entry.options->is_found_by_tags(entry.is_persistent)) {
        list_in({entry.options->tags});
    }
    if (entry.options->is_custom()) {
        list_in(*entry.options);
    }
}

void SeatIndex::add_vacancies(MatchEntry& entry, Instant now,
                              std::vector<Vacancy>& vacancies) const {
    if (status_ == nullptr) {
        return;
    }
    if (const std::uint64_t losses = status_->redis_losses();
        std::exchange(entry.redis_losses, losses) != losses) {
        entry.seats_due = {};
    }
    const int seats = status_->takes_joins(entry.is_persistent) ? entry.open_seats.load() : 0;
    if (entry.published_seats.exchange(seats) != seats || now >= entry.seats_due) {
        list_in_pools(entry, seats, vacancies);
    }
}

void SeatIndex::update(MatchEntry& entry, const MatchCapture& capture, Instant now,
                       std::vector<SeatRecord>& records) {
    // Leavers first, as a player may have left one seat for another.
    for (const auto& [seat, player] : capture.changes()) {
        if (const MatchEntry::SeatedPlayer& old = entry.players_by_seat[seat.index];
            old.serial != 0) {
            set_seated(old.name.view(), entry.id, false);
            records.push_back({std::string(old.name.view()), entry.id, Seat{}});
        }
    }
    const bool renews = cache_ != nullptr && now >= entry.seats_due;
    for (const auto& [seat, player] : capture.changes()) {
        entry.players_by_seat[seat.index] = player;
        if (player.serial != 0) {
            set_seated(player.name.view(), entry.id, true);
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
    for (const MatchEntry::SeatedPlayer& player : entry.players_by_seat) {
        if (player.serial != 0) {
            set_seated(player.name.view(), entry.id, false);
        }
    }
    if (status_ != nullptr && entry.published_seats != 0) {
        std::vector<Vacancy> withdrawn;
        list_in_pools(entry, 0, withdrawn);
        publish({}, withdrawn);
    }
}

std::vector<MatchId> SeatIndex::matches_of(std::string_view player) const {
    const auto first = seat_entry(player, {});
    std::vector<MatchId> matches;
    const auto& [mutex, seats] = stripes_[first.first % stripes_.size()];
    const std::scoped_lock lock(mutex);
    for (auto seat = seats.lower_bound(first); seat != seats.end() && seat->first == first.first;
         ++seat) {
        matches.push_back(seat->second);
    }
    return matches;
}

}  // namespace tactus::detail
