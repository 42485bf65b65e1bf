#include <numeric>

#include <tactus/control/host/matches/match_registry.hpp>
#include <tactus/core/assert.hpp>

namespace tactus::detail {
namespace {

bool is_live(HostedState state) {
    return state > HostedState::starting && state < HostedState::ending;
}

bool may_change(HostedState from, HostedState to) {
    using enum HostedState;
    switch (to) {
        case starting: return false;
        case running: return from == starting || from == frozen || from == moving;
        case frozen: return from == running;
        case moving: return from == frozen;
        case ending: return is_live(from);
        case gone: return from != gone;
    }
    return false;
}

bool is_listed(const MatchEntry& entry) {
    return entry.state != HostedState::starting && !entry.is_unlisted;
}

MatchSummary summary_of(const MatchEntry& entry) {
    return {.id = entry.id,
            .map = entry.map,
            .epoch = entry.epoch,
            .shard = entry.shard,
            .open_seats = entry.open_seats,
            .is_persistent = entry.is_persistent,
            .options = entry.options};
}

}  // namespace

void MatchSummary::refresh(const Match& match) {
    status = match.status();
    players = match.seats().connected();
    seats_taken = match.roster().taken();
    open_seats = open_seats_of(match);
    bots = match.roster().bots();
    spectators = match.spectators() != nullptr ? match.spectators()->connected() : 0;
    step = match.world().step();
    interval = match.scheduler().interval();
    tick_reason = match.scheduler().governor().reason();
}

std::shared_ptr<MatchEntry> MatchRegistry::find(MatchId id) const {
    const std::scoped_lock guard(mutex_);
    const auto found = entries_.find(id);
    return found != entries_.end() ? found->second : nullptr;
}

MatchLock MatchRegistry::add(MatchId id) {
    if (lock(id)) {
        return {};
    }
    const auto entry = std::make_shared<MatchEntry>(id);
    MatchLock starting(entry);
    const std::scoped_lock guard(mutex_);
    return entries_.try_emplace(id, entry).second ? std::move(starting) : MatchLock{};
}

MatchLock MatchRegistry::lock(MatchId id) const {
    std::shared_ptr<MatchEntry> entry = find(id);
    return entry && entry->shard != MatchEntry::no_shard ? MatchLock(std::move(entry))
                                                         : MatchLock{};
}

void MatchRegistry::set_state(MatchEntry& entry, HostedState state) {
    const std::scoped_lock guard(mutex_);
    change_state(entry, state);
}

void MatchRegistry::change_state(MatchEntry& entry, HostedState state) {
    require(may_change(entry.state, state), "a hosted match follows its lifecycle");
    live_count_ += (is_live(state) ? 1 : 0) - (is_live(entry.state) ? 1 : 0);
    entry.state = state;
    if (state != HostedState::gone) {
        return;
    }
    leave_shard(entry);
    entries_.erase(entry.id);
}

void MatchRegistry::leave_shard(const MatchEntry& entry) {
    if (entry.shard != MatchEntry::no_shard) {
        seats_by_shard_[entry.shard] -= entry.map->seats();
        std::erase_if(entries_by_shard_[entry.shard],
                      [&](const auto& other) { return other.get() == &entry; });
    }
}

void MatchRegistry::count_seats(MatchEntry& entry, int shard) {
    leave_shard(entry);
    entry.shard = shard;
    seats_by_shard_[shard] += entry.map->seats();
    entries_by_shard_[shard].push_back(entries_.at(entry.id));
}

void MatchRegistry::assign_shard(MatchEntry& entry, int shard) {
    const std::scoped_lock guard(mutex_);
    count_seats(entry, shard);
}

void MatchRegistry::assign_emptiest_shard(MatchEntry& entry, std::vector<int>& untried) {
    const std::scoped_lock guard(mutex_);
    const auto emptiest =
        std::ranges::min_element(untried, {}, [&](int shard) { return seats_by_shard_[shard]; });
    count_seats(entry, *emptiest);
    untried.erase(emptiest);
}

void MatchRegistry::retire(const Match& match) {
    const std::shared_ptr<MatchEntry> entry = find(match.plan().id);
    if (!entry || entry->state != HostedState::ending) {
        return;
    }
    const MatchLock last(entry);
    const std::scoped_lock guard(mutex_);
    change_state(*entry, HostedState::gone);
    if (entry->is_unlisted) {
        return;
    }
    (ended_[entry->id] = summary_of(*entry)).refresh(match);
    ended_order_.push_back(entry->id);
    if (ended_order_.size() > ended_kept) {
        ended_.erase(ended_order_.front());
        ended_order_.pop_front();
    }
}

bool MatchRegistry::contains(MatchId id) const {
    const std::scoped_lock guard(mutex_);
    return entries_.contains(id) || ended_.contains(id);
}

std::optional<MatchSummary> MatchRegistry::summary(MatchId id) const {
    const std::scoped_lock guard(mutex_);
    if (const auto found = entries_.find(id);
        found != entries_.end() && is_listed(*found->second)) {
        return summary_of(*found->second);
    }
    const auto ended = ended_.find(id);
    return ended != ended_.end() ? std::optional(ended->second) : std::nullopt;
}

std::vector<MatchSummary> MatchRegistry::page(MatchId after, std::size_t limit,
                                              const Filter& filter) const {
    std::vector<MatchSummary> found;
    const std::scoped_lock guard(mutex_);
    for (auto next = entries_.upper_bound(after); next != entries_.end() && found.size() < limit;
         ++next) {
        if (is_listed(*next->second) && (!filter || filter(*next->second))) {
            found.push_back(summary_of(*next->second));
        }
    }
    return found;
}

std::vector<std::shared_ptr<MatchEntry>> MatchRegistry::live() const {
    std::vector<std::shared_ptr<MatchEntry>> found;
    const std::scoped_lock guard(mutex_);
    found.reserve(live_count_);
    for (const auto& [id, entry] : entries_) {
        if (is_live(entry->state)) {
            found.push_back(entry);
        }
    }
    return found;
}

std::vector<std::shared_ptr<MatchEntry>> MatchRegistry::live_on(int shard) const {
    std::unique_lock guard(mutex_);
    std::vector<std::shared_ptr<MatchEntry>> found = entries_by_shard_[shard];
    guard.unlock();
    std::erase_if(found, [](const auto& entry) { return !is_live(entry->state); });
    return found;
}

int MatchRegistry::live_count() const {
    const std::scoped_lock guard(mutex_);
    return live_count_;
}

int MatchRegistry::seats() const {
    const std::scoped_lock guard(mutex_);
    return std::reduce(seats_by_shard_.begin(), seats_by_shard_.end());
}

}  // namespace tactus::detail
