#include <numeric>
#include <utility>

#include <tactus/control/host/matches/match_directory.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {
namespace {

/// Runs on a shard, so it touches only plain fields.
void refresh(MatchSummary& summary, const Match& match) {
    summary.status = match.status();
    summary.players = match.seats().connected();
    summary.seats_taken = match.roster().taken();
    summary.spectators = match.spectators() != nullptr ? match.spectators()->connected() : 0;
    summary.step = match.world().step();
    summary.interval = match.scheduler().interval();
    summary.tick_reason = match.scheduler().governor().reason();
}

}  // namespace

bool MatchDirectory::enter(MatchSummary& summary, std::vector<int>& untried) {
    const std::scoped_lock lock(mutex_);
    const auto emptiest =
        std::ranges::min_element(untried, {}, [&](int shard) { return counts_[shard]; });
    if (emptiest == untried.end()) {
        return false;
    }
    summary.shard = *emptiest;
    untried.erase(emptiest);
    counts_[summary.shard] += summary.map->seats();
    running_.emplace(summary.id, summary);
    return true;
}

void MatchDirectory::strike_off(MatchId id) {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = running_.extract(id)) {
        counts_[entry.mapped().shard] -= entry.mapped().map->seats();
    }
}

bool MatchDirectory::start(MatchSummary& summary, std::unique_ptr<HostedMatch>& made,
                           Shard::Need need) {
    host_.call(summary.shard, [&](Shard& owner) {
        if (const Match* match = owner.adopt(made, need)) {
            refresh(summary, *match);
        }
    });
    return !made;
}

std::optional<MatchSummary> MatchDirectory::adopt(std::unique_ptr<HostedMatch> made,
                                                  Shard::Need need) {
    const MatchPlan& plan = made->match.plan();
    MatchSummary summary{.id = plan.id, .map = plan.hosted.map, .epoch = plan.epoch};
    std::vector<int> untried(host_.shards());
    std::iota(untried.begin(), untried.end(), 0);
    while (enter(summary, untried)) {
        try {
            if (start(summary, made, need)) {
                return summary;
            }
        } catch (const ShardUnresponsive&) {
            strike_off(summary.id);
            throw;
        }
        strike_off(summary.id);
    }
    return {};
}

bool MatchDirectory::relocate(std::unique_ptr<HostedMatch> copy, int shard) {
    MatchSummary summary{.id = copy->match.plan().id, .shard = shard};
    if (!start(summary, copy, Shard::Need::ordinary)) {
        return false;
    }
    const std::scoped_lock lock(mutex_);
    MatchSummary& entry = running_.at(summary.id);
    counts_[std::exchange(entry.shard, shard)] -= entry.map->seats();
    counts_[shard] += entry.map->seats();
    return true;
}

std::optional<MatchSummary> MatchDirectory::recall(MatchId id) {
    const std::scoped_lock lock(mutex_);
    for (const auto* matches : {&running_, &ended_}) {
        if (const auto found = matches->find(id); found != matches->end()) {
            return found->second;
        }
    }
    return {};
}

bool MatchDirectory::knows(MatchId id) {
    return recall(id).has_value();
}

int MatchDirectory::seats() {
    const std::scoped_lock lock(mutex_);
    return std::reduce(counts_.begin(), counts_.end());
}

std::optional<MatchSummary> MatchDirectory::visit(MatchId id,
                                                  FunctionRef<void(Match&, Instant now)> work) {
    std::optional<MatchSummary> summary = recall(id);
    while (summary && summary->status != Match::Status::ended) {
        bool found = false;
        host_.call(summary->shard, [&](Shard& shard) {
            if (Match* match = shard.find(id)) {
                work(*match, shard.now());
                refresh(*summary, *match);
                found = true;
            }
        });
        if (found) {
            break;
        }
        // It has just moved, or else it has retired and its last state is on its way here.
        const int asked = summary->shard;
        summary = recall(id);
        if (summary && summary->shard == asked) {
            summary->status = Match::Status::ended;
        }
    }
    return summary;
}

std::optional<MatchSummary> MatchDirectory::find(MatchId id) {
    return visit(id, [](Match&, Instant) {});
}

std::vector<MatchSummary> MatchDirectory::list(MatchId after, std::size_t limit) {
    std::vector<MatchSummary> page;
    {
        const std::scoped_lock lock(mutex_);
        for (auto next = running_.upper_bound(after); next != running_.end() && page.size() < limit;
             ++next) {
            page.push_back(next->second);
            page.back().status = Match::Status::ended;
        }
    }
    for (int index = 0; index < host_.shards(); ++index) {
        if (std::ranges::count(page, index, &MatchSummary::shard) == 0) {
            continue;
        }
        host_.call(index, [&](Shard& shard) {
            shard.each_match([&](const Match& match) {
                const auto entry =
                    std::ranges::lower_bound(page, match.plan().id, {}, &MatchSummary::id);
                if (entry != page.end() && entry->id == match.plan().id &&
                    match.status() != Match::Status::handed_over) {
                    refresh(*entry, match);
                }
            });
        });
    }
    return page;
}

std::vector<MatchId> MatchDirectory::running_on(std::string_view map) {
    std::vector<MatchId> found;
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, summary] : running_) {
        if (summary.map->name() == map) {
            found.push_back(id);
        }
    }
    return found;
}

int MatchDirectory::retune(const MapsByName& maps) {
    int count = 0;
    const auto retune_match = [&](Match& match) {
        const auto found = maps.find(match.map().name());
        if (found != maps.end() && &found->second.map->game() == &match.map().game()) {
            match.retune(found->second.settings);
            count += match.status() == Match::Status::handed_over ? 0 : 1;
        }
    };
    for (int index = 0; index < host_.shards(); ++index) {
        try {
            host_.call(index, [&](Shard& shard) { shard.each_match(retune_match); });
        } catch (const ShardUnresponsive& error) {
            log(LogLevel::error, std::string(error.what()) + ", so its matches keep their tuning");
        }
    }
    return count;
}

std::vector<PlayerSummary> MatchDirectory::players(const MatchSummary& summary) {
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
                                   session.connection().loss()});
            }
        }
    });
    return players;
}

void MatchDirectory::collect_retired(FunctionRef<void(Match&)> last_look) {
    while (const std::unique_ptr<HostedMatch> hosted = host_.queues().next_retired()) {
        if (hosted->match.status() == Match::Status::handed_over) {
            continue;
        }
        last_look(hosted->match);
        const MatchId id = hosted->match.plan().id;
        log(LogLevel::info, "match " + to_string(id) + ": ended");
        const std::scoped_lock lock(mutex_);
        auto entry = running_.extract(id);
        if (!entry) {
            continue;
        }
        counts_[entry.mapped().shard] -= hosted->match.map().seats();
        refresh(entry.mapped(), hosted->match);
        ended_.insert(std::move(entry));
        ended_order_.push_back(id);
        if (ended_order_.size() > ended_kept) {
            ended_.erase(ended_order_.front());
            ended_order_.pop_front();
        }
    }
}

}  // namespace tactus::detail
