#include <fmt/core.h>

#include <tactus/control/host/matches/match_entry.hpp>
#include <tactus/control/host/routes/party.hpp>
#include <tactus/control/host/routes/roster.hpp>

namespace tactus::detail {
namespace {

/// The game's, or the ticket's until the game has heard of the player.
Team team_in(const Match& match, Seat seat) {
    const SeatState& in_game = match.world().seat(seat);
    const bool has_joined = in_game.occupied && match.roster().is_known_to_game(seat);
    return has_joined ? in_game.team : match.roster()[seat].player.team;
}

int seats_in_a_team(int seats, int teams) {
    return teams == 0 ? seats : (seats + teams - 1) / teams;
}

}  // namespace

Party::Party(const JoinRequest& wanted, const Map& map)
    : request_(wanted.teams),
      players_(roster_from(wanted.match, map)),
      named_teams_(players_.size()),
      is_seated_(players_.size()),
      serials_(players_.size()),
      grants_(players_.size()) {
    std::ranges::transform(players_, named_teams_.begin(), &PlayerInfo::team);
    std::ranges::generate(serials_, new_serial);
    if (!choose_teams({}, map.seats())) {
        throw HttpError(400, fmt::format("the party does not fit its team: the map's {} seats make "
                                         "{} teams of {}",
                                         map.seats(), request_.teams,
                                         seats_in_a_team(map.seats(), request_.teams)));
    }
}

Team Party::smallest_team(const TeamSizes& sizes) const {
    const int teams = request_.teams > 0 ? request_.teams : max_teams - 1;
    return static_cast<Team>(std::min_element(sizes.begin() + 1, sizes.begin() + 1 + teams) -
                             sizes.begin());
}

std::optional<Team> Party::shared_team(const TeamSizes& sizes) const {
    Team shared = 0;
    for (std::size_t index = 0; index < players_.size(); ++index) {
        const Team team = is_seated_[index] ? players_[index].team : named_teams_[index];
        if (team == 0 && !is_seated_[index]) {
            continue;
        }
        if (team == 0 || (shared != 0 && team != shared)) {
            return {};
        }
        shared = team;
    }
    if (shared != 0) {
        return shared;
    }
    // Where the teams are not counted, the party gets one to itself.
    const Team smallest = smallest_team(sizes);
    return request_.teams > 0 || sizes[smallest] == 0 ? std::optional(smallest) : std::nullopt;
}

bool Party::choose_teams(TeamSizes sizes, int seats) {
    const std::optional<Team> shared = request_.is_same_team ? shared_team(sizes) : Team{0};
    if (!shared) {
        return false;
    }
    // Those who have no choice go first, and the rest even the teams out.
    for (const bool has_choice : {false, true}) {
        for (std::size_t index = 0; index < players_.size(); ++index) {
            const Team fixed = *shared != 0 ? *shared : named_teams_[index];
            if (is_seated_[index] || has_choice != (fixed == 0 && request_.teams > 0)) {
                continue;
            }
            players_[index].team = has_choice ? smallest_team(sizes) : fixed;
            if (++sizes[players_[index].team] > seats_in_a_team(seats, request_.teams)) {
                return false;
            }
        }
    }
    return true;
}

Party::Fit Party::fit(Match& match, Entry entry) {
    const Roster& roster = match.roster();
    int newcomers = 0;
    bool is_in_doubt = false;
    bool is_dismissed = false;
    for (std::size_t index = 0; index < players_.size(); ++index) {
        PlayerInfo& player = players_[index];
        const Seat seat = roster.find(player.name.view());
        is_seated_[index] = static_cast<bool>(seat);
        if (seat) {
            player.team = team_in(match, seat);
            is_in_doubt = is_in_doubt || match.journeys().is_in_doubt(player.name.view());
            is_dismissed = is_dismissed || roster[seat].dismissed;
        } else {
            ++newcomers;
        }
    }
    if (is_in_doubt || entry == Entry::repeat) {
        return is_in_doubt ? Fit::in_doubt : Fit::fits;
    }
    const bool is_over = match.status() >= Match::Status::ended ||
                         (entry != Entry::founding && match.world().header().finished);
    const int room =
        entry == Entry::founding ? roster.size() - roster.taken() : open_seats_of(match);
    if (is_over || is_dismissed || newcomers > room ||
        (entry == Entry::rejoin && newcomers == size()) ||
        (entry == Entry::reclaim && newcomers > 0)) {
        return Fit::does_not_fit;
    }
    TeamSizes sizes{};
    for (int index = 0; index < roster.size(); ++index) {
        if (const Seat seat = seat_at(index); roster[seat].is_here()) {
            ++sizes[team_in(match, seat)];
        }
    }
    // Those who all have their seats keep them, even if the game has changed their teams since.
    return newcomers == 0 || choose_teams(sizes, roster.size()) ? Fit::fits : Fit::does_not_fit;
}

Party::Fit Party::seat(Match& match, Entry entry, Instant now) {
    const Fit found = fit(match, entry);
    for (std::size_t index = 0; index < players_.size(); ++index) {
        const bool gets_seat = found == Fit::fits && (entry != Entry::repeat || is_seated_[index]);
        grants_[index] =
            gets_seat ? match.seats().reserve(players_[index], serials_[index], now) : std::nullopt;
    }
    return found;
}

}  // namespace tactus::detail
