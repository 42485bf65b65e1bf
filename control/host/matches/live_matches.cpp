#include <tactus/control/host/matches/live_matches.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {

std::optional<MatchSummary> LiveMatches::visit(MatchId id,
                                               FunctionRef<void(Match&, Instant now)> work) const {
    std::optional<MatchSummary> summary = registry_.summary(id);
    while (summary && summary->status != Match::Status::ended) {
        bool found = false;
        shard_pool_.call(summary->shard, [&](Shard& shard) {
            if (Match* match = shard.find(id)) {
                work(*match, shard.now());
                summary->refresh(*match);
                found = true;
            }
        });
        if (found) {
            break;
        }
        // It has just moved, or else it has retired and its last state is on its way here.
        const int asked = summary->shard;
        summary = registry_.summary(id);
        if (summary && summary->shard == asked) {
            summary->status = Match::Status::ended;
        }
    }
    return summary;
}

std::optional<MatchSummary> LiveMatches::find(MatchId id) const {
    return visit(id, [](Match&, Instant) {});
}

std::vector<MatchSummary> LiveMatches::list(MatchId after, std::size_t limit,
                                            const MatchRegistry::Filter& filter) const {
    std::vector<MatchSummary> page = registry_.page(after, limit, filter);
    // One that its shard no longer has has ended.
    for (MatchSummary& summary : page) {
        summary.status = Match::Status::ended;
    }
    each_of(page, [](MatchSummary& summary, Match& match) { summary.refresh(match); });
    return page;
}

void LiveMatches::each_of(std::span<MatchSummary> page,
                          FunctionRef<void(MatchSummary&, Match&)> look) const {
    for (int index = 0; index < shard_pool_.shards(); ++index) {
        if (std::ranges::count(page, index, &MatchSummary::shard) == 0) {
            continue;
        }
        shard_pool_.call(index, [&](Shard& shard) {
            shard.each_match([&](Match& match) {
                const auto entry =
                    std::ranges::lower_bound(page, match.plan().id, {}, &MatchSummary::id);
                if (entry != page.end() && entry->id == match.plan().id &&
                    match.status() != Match::Status::handed_over) {
                    look(*entry, match);
                }
            });
        });
    }
}

int LiveMatches::retune(const MapsByName& maps) const {
    int count = 0;
    const auto retune_match = [&](Match& match) {
        const auto found = maps.find(match.map().name());
        if (found != maps.end() && &found->second.map->game() == &match.map().game()) {
            match.retune(found->second.settings);
            count += match.status() == Match::Status::handed_over ? 0 : 1;
        }
    };
    for (int index = 0; index < shard_pool_.shards(); ++index) {
        try {
            shard_pool_.call(index, [&](Shard& shard) { shard.each_match(retune_match); });
        } catch (const ShardUnresponsive& error) {
            log(LogLevel::error, std::string(error.what()) + ", so its matches keep their tuning");
        }
    }
    return count;
}

std::vector<PlayerSummary> LiveMatches::players(const MatchSummary& summary) const {
    std::vector<PlayerSummary> players;
    players.reserve(summary.map->seats());
    visit(summary.id, [&](const Match& match, Instant) {
        for (int index = 0; index < match.roster().size(); ++index) {
            const Seat seat = seat_at(index);
            const Session& session = match.seats().session(seat);
            if (const Occupant& occupant = match.roster()[seat]; occupant.is_here()) {
                const SeatState& in_game = match.world().seat(seat);
                const bool has_joined =
                    in_game.occupied && occupant.status != Occupant::Status::reserved;
                players.push_back({seat, has_joined ? in_game.team : occupant.player.team, occupant,
                                   session.address(), session.connection().round_trip(),
                                   session.connection().loss(), session.congestion().usage(),
                                   session.congestion().throttled_to_kbit(), session.slot(),
                                   session.congestion().queue()});
            }
        }
    });
    return players;
}

}  // namespace tactus::detail
