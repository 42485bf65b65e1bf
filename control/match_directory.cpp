#include <numeric>

#include <tactus/control/log.hpp>
#include <tactus/control/match_directory.hpp>

namespace tactus {
namespace {

/// Runs on a shard, so it touches only plain fields.
void refresh(MatchSummary& summary, const Match& match) {
    summary.status = match.status();
    summary.players = match.players_connected();
    summary.seats_taken = match.roster().taken();
    summary.step = match.world().step();
    summary.interval = match.interval();
    summary.tick_reason = match.tick_reason();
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

void MatchDirectory::withdraw(const MatchSummary& summary) {
    const std::scoped_lock lock(mutex_);
    counts_[summary.shard] -= summary.map->seats();
    running_.erase(summary.id);
}

std::optional<MatchSummary> MatchDirectory::create(const HostedMap& hosted, bool endless) {
    MatchSummary summary{.id = {secure_random<std::uint64_t>() | 1}, .map = hosted.map};
    auto made = std::make_unique<HostedMatch>(
        MatchPlan{summary.id, hosted, secure_random<std::uint64_t>(), endless});
    std::vector<int> untried(host_.shards());
    std::iota(untried.begin(), untried.end(), 0);
    while (enter(summary, untried)) {
        try {
            host_.call(summary.shard, [&](Shard& owner) {
                if (const Match* match = owner.adopt(made)) {
                    refresh(summary, *match);
                }
            });
        } catch (const ShardUnresponsive&) {
            withdraw(summary);
            throw;
        }
        if (!made) {
            log(LogLevel::info, "match " + to_string(summary.id) + ": created, map " +
                                    hosted.map->name() + ", shard " +
                                    std::to_string(summary.shard));
            return summary;
        }
        withdraw(summary);
    }
    return {};
}

std::optional<MatchSummary> MatchDirectory::visit(MatchId id,
                                                  FunctionRef<void(Match&, Instant now)> work) {
    MatchSummary summary;
    {
        const std::scoped_lock lock(mutex_);
        const auto running = running_.find(id);
        if (running == running_.end()) {
            const auto ended = ended_.find(id);
            return ended == ended_.end() ? std::nullopt : std::optional(ended->second);
        }
        summary = running->second;
    }
    bool found = false;
    host_.call(summary.shard, [&](Shard& shard) {
        if (Match* match = shard.find(id)) {
            work(*match, shard.now());
            refresh(summary, *match);
            found = true;
        }
    });
    if (!found) {
        // It has just retired, and its last state is on its way here.
        collect_retired();
        const std::scoped_lock lock(mutex_);
        const auto ended = ended_.find(id);
        summary.status = Match::Status::ended;
        return ended == ended_.end() ? summary : ended->second;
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
                if (entry != page.end() && entry->id == match.plan().id) {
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
            ++count;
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
            const Session& session = match.session(seat);
            if (match.roster()[seat].is_here()) {
                players.push_back({seat, match.roster()[seat], session.address(),
                                   session.connection().round_trip(), session.connection().loss()});
            }
        }
    });
    return players;
}

void MatchDirectory::collect_retired() {
    while (const std::unique_ptr<HostedMatch> hosted = host_.exchange().next_retired()) {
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

}  // namespace tactus
