#include <future>

#include <tactus/control/cluster/abandon.hpp>
#include <tactus/control/coordinator/failover.hpp>
#include <tactus/control/storage/checkpoints/crash_record.hpp>
#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// Each recovery mostly waits for a host and the database.
constexpr std::size_t recoveries_at_once = 16;

constexpr std::size_t max_orphans_of_a_host = 100'000;
constexpr Duration unfit_host_memory = 10s;
constexpr Duration lost_worlds_interval = 5s;

/// Catches a match that kills its host without leaving a crash record, such as by using up the
/// memory. Each recovery scatters the other matches of that host, so an innocent one is seldom on
/// this many dying hosts.
constexpr int unexplained_losses_to_quarantine = 5;

/// The match's row, from the unwritten history in its checkpoint. None if the checkpoint has
/// expired or cannot be read, or its host has written the row since.
std::optional<NewMatch> opening_in(std::string_view checkpoint) {
    try {
        for (const HistoryBatch& batch : unpack_batches(SavedMatch::unpack(checkpoint).history)) {
            if (batch.opening) {
                return batch.opening;
            }
        }
    } catch (const std::runtime_error&) {
        return {};
    }
    return {};
}

/// None if the checkpoint has expired or cannot be read.
Tags tags_in(std::string_view checkpoint) {
    try {
        return SavedMatch::unpack(checkpoint).options.tags;
    } catch (const BadCheckpoint&) {
        return {};
    }
}

/// Empty if no host has the map.
std::string game_of(const std::string& map, std::span<const HostLease> hosts) {
    for (const HostLease& host : hosts) {
        if (const MapOffer* offer = offer_for(host, {map})) {
            return offer->game;
        }
    }
    return {};
}

}  // namespace

void OutageGrace::note_renewal(bool was_intact, std::uint64_t failures, Instant now) {
    const std::scoped_lock lock(mutex_);
    if (!was_intact || failures != failures_ || now - last_heard_ > lease_ / 2) {
        steady_since_ = now;
    }
    failures_ = failures;
    last_heard_ = now;
}

bool OutageGrace::is_over(std::uint64_t failures, Instant now) const {
    const std::scoped_lock lock(mutex_);
    return failures == failures_ && now - last_heard_ <= lease_ / 2 &&
           now - steady_since_ >= 2 * lease_;
}

bool Failover::may_act() const {
    return grace_.is_over(cluster_.redis.failure_count(), SystemClock().now());
}

void Failover::write_missing_rows() {
    for (const MatchId id : cluster_.cache.unwritten()) {
        if (const std::optional<NewMatch> row = opening_in(cluster_.cache.peek(id))) {
            history_.create(*row);
        }
        cluster_.cache.note_written(id);
    }
}

void Failover::write_lost_worlds() {
    const std::vector<MatchId> stored = cluster_.cache.worlds();
    std::set<MatchId> unknown(stored.begin(), stored.end());
    for (const MatchRecord& world :
         stored.empty() ? std::vector<MatchRecord>{} : copies_.worlds()) {
        unknown.erase(world.id);
    }
    for (const MatchId id : unknown) {
        const std::optional<MatchRecord> row = history_.find(id);
        const std::optional<CheckpointLabel> label = cluster_.cache.label(id);
        if (!label || label->map.empty() || (row && is_final(row->state))) {
            cluster_.cache.forget_world(id);
        } else if (!row) {
            history_.create({.id = id,
                             .map = label->map,
                             .game = game_of(label->map, directory_.hosts()),
                             .host = label->host,
                             .tags = tags_in(cluster_.cache.peek(id))});
        }
    }
}

std::vector<MatchRecord> Failover::find_orphans() {
    // Read the owners before the leases: a host that was given a match just now had its lease
    // before that.
    const std::vector<std::string> owners = history_.running_hosts();
    const std::vector<std::string> live = cluster_.leases.host_ids();
    std::vector<MatchRecord> orphans;
    // Redis can be emptied with no error to show for it. Then our own lease has gone too.
    renew_own_lease_();
    if (!may_act()) {
        return orphans;
    }
    for (const std::string& owner : owners) {
        // A lone host that shares the database has no lease, and no address in its id.
        if (std::ranges::count(live, owner) == 0 &&
            (address_in_host_id(owner) || owner == no_host)) {
            std::ranges::move(
                history_.matches({.running = true, .host = owner, .limit = max_orphans_of_a_host}),
                std::back_inserter(orphans));
        }
    }
    return orphans;
}

void Failover::sweep() {
    if (!may_act()) {
        return;
    }
    write_missing_rows();
    const Instant now = SystemClock().now();
    if (now >= lost_worlds_due_) {
        write_lost_worlds();
        lost_worlds_due_ = now + lost_worlds_interval;
    }
    std::vector<Orphan> orphans;
    for (MatchRecord& match : find_orphans()) {
        const auto known = waiting_.find({match.id, match.epoch});
        Orphan& orphan =
            orphans.emplace_back(known == waiting_.end() ? Orphan{{}, now} : known->second);
        orphan.match = std::move(match);
        if (now >= orphan.retry_at) {
            orphan.unfit_hosts.clear();
        }
    }
    if (!orphans.empty()) {
        directory_.refresh();
    }
    answers_.clear();
    unreachable_.clear();

    std::atomic<std::size_t> next{0};
    std::vector<std::future<void>> workers(std::min(recoveries_at_once, orphans.size()));
    for (std::future<void>& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            for (std::size_t index = next++; index < orphans.size() && may_act(); index = next++) {
                orphans[index].is_settled = recover(orphans[index]);
            }
        });
    }
    std::ranges::for_each(workers, &std::future<void>::wait);

    waiting_.clear();
    for (const Orphan& orphan : orphans) {
        if (!orphan.is_settled) {
            waiting_.emplace(std::pair(orphan.match.id, orphan.match.epoch), orphan);
        }
    }
    counters_.orphans = waiting_.size();
    std::ranges::for_each(workers, &std::future<void>::get);
}

bool Failover::recover(Orphan& orphan) {
    const MatchRecord& match = orphan.match;
    const std::optional<CheckpointLabel> label = cluster_.cache.label(match.id);
    if (label && !label->is_persistent) {
        return recover_match(orphan, *label);
    }
    if (const std::optional<CopyLabel> copy = copies_.latest(match.id); label || copy) {
        return recover_world(orphan, label, copy);
    }
    return match.waiting.empty() && give_up(match, "its host was lost, and it has no checkpoint");
}

std::string_view Failover::why_quarantined(const MatchRecord& match) {
    const CrashCounts counts = cluster_.cache.note_loss(match.id, match.host);
    if (counts.crashes >= crashes_to_quarantine) {
        return quarantine_reason;
    }
    return counts.unexplained >= unexplained_losses_to_quarantine
               ? "quarantined: five hosts in a row died under it"
               : "";
}

bool Failover::recover_match(Orphan& orphan, const CheckpointLabel& label) {
    const MatchRecord& match = orphan.match;
    if (const std::string_view reason = why_quarantined(match);
        !reason.empty() && !label.map.empty()) {
        const bool is_done = give_up(match, reason);
        counters_.quarantined += is_done ? 1 : 0;
        return is_done;
    }
    PlacementRequest wanted{.map = label.map, .build = label.build, .map_hash = label.map_hash};
    const Offer outcome = offer(orphan, wanted);
    if (outcome <= Offer::contested) {
        return outcome == Offer::taken;
    }
    if (outcome == Offer::exhausted && !orphan.unfit_hosts.empty()) {
        return give_up(match, orphan.unfit_reason);
    }
    return SystemClock().now() - orphan.since >= patience_ &&
           give_up(match, "no host could take it: " + explain_refusal(directory_.hosts(), wanted));
}

/// A world is never given up. It goes to a host with its own build and map if there is one, then
/// to one with an edited map, and then to another build, which migrates it.
bool Failover::recover_world(Orphan& orphan, const std::optional<CheckpointLabel>& label,
                             const std::optional<CopyLabel>& copy) {
    const MatchRecord& world = orphan.match;
    if (!label && still_answers(world.host)) {
        return false;  // It has only lost Redis, and its world is newer than any copy.
    }
    const bool has_current_copy = copy && (!label || copy->moment.epoch >= label->epoch);
    const bool is_copy_newer =
        copy && (!label || copy->supersedes({label->epoch, copy->moment.step}, label->time));
    PlacementRequest wanted = is_copy_newer
                                  ? PlacementRequest{copy->map, copy->build, copy->map_hash}
                                  : PlacementRequest{label->map, label->build, label->map_hash};
    // A host that stopped in good order, or that handed the world back, did not die under it.
    const bool was_lost =
        world.host != no_host && !(has_current_copy && copy->reason == CopyReason::stop);
    const std::string quarantine(was_lost && !wanted.map.empty() ? why_quarantined(world) : "");
    for (const HostLease& host :
         quarantine.empty() ? std::vector<HostLease>{} : directory_.hosts()) {
        if (offer_for(host, {wanted.map, wanted.build}) != nullptr) {
            wanted.avoided_hosts.insert(host.id);
        }
    }
    Offer outcome = offer(orphan, wanted);
    for (std::optional<std::uint64_t>* demand : {&wanted.map_hash, &wanted.build}) {
        if (outcome > Offer::contested) {
            demand->reset();
            outcome = offer(orphan, wanted);
        }
    }
    if (outcome == Offer::taken &&
        (!quarantine.empty() || (is_copy_newer && is_by_operator(copy->reason)))) {
        cluster_.cache.excuse_crashes(world.id);
    }
    if (outcome > Offer::contested && !still_answers(world.host)) {
        counters_.quarantined += !quarantine.empty() && world.waiting != quarantine ? 1 : 0;
        copies_.note_waiting(
            world, !quarantine.empty() ? quarantine
                   : !orphan.unfit_hosts.empty()
                       ? orphan.unfit_reason
                       : "no host can take it: " + explain_refusal(directory_.hosts(), wanted));
    }
    return outcome == Offer::taken;
}

Failover::Offer Failover::offer(Orphan& orphan, PlacementRequest& wanted) {
    const MatchRecord& match = orphan.match;
    wanted.prefer(match.zone);
    wanted.avoided_hosts.insert(orphan.unfit_hosts.begin(), orphan.unfit_hosts.end());
    {
        const std::scoped_lock lock(mutex_);
        wanted.avoided_hosts.insert(unreachable_.begin(), unreachable_.end());
    }
    Offer outcome = Offer::exhausted;
    while (const std::optional<HostDirectory::Choice> host = directory_.place(wanted)) {
        wanted.avoided_hosts.insert(host->id);
        try {
            const HttpResponse answer =
                cluster_.peers.ask_to_resume(host->api, match.id, match.epoch, {});
            if (answer.status == 200) {
                log(LogLevel::info, "match " + to_string(match.id) + ": recovered from " +
                                        match.host + " on " + host->id);
                return Offer::taken;
            }
            if (answer.status == 409) {
                return Offer::contested;
            }
            if (answer.status == 422) {
                orphan.unfit_hosts.insert(host->id);
                orphan.unfit_reason = detail_of(answer);
                orphan.retry_at = SystemClock().now() + unfit_host_memory;
            } else {
                outcome = Offer::declined;
            }
        } catch (const PeerUnreachable&) {
            outcome = Offer::declined;
            const std::scoped_lock lock(mutex_);
            unreachable_.insert(host->id);
        }
    }
    return outcome;
}

bool Failover::still_answers(const std::string& host) {
    const std::scoped_lock lock(mutex_);
    const auto [answer, is_new] = answers_.try_emplace(host, false);
    if (const std::optional<Address> api = is_new ? directory_.api_of(host) : std::nullopt) {
        try {
            const std::string self = cluster_.peers.request(*api, "GET", "/v1/hosts").body;
            // The host's port may have passed to a new process.
            answer->second = self.find(host) != std::string::npos;
        } catch (const PeerUnreachable&) {
            answer->second = false;
        }
    }
    return answer->second;
}

bool Failover::give_up(const MatchRecord& match, std::string_view reason) {
    // A host that has only lost Redis plays on, and nothing is gained by stopping it.
    return !still_answers(match.host) && may_act() &&
           abandon(match, reason, cluster_.cache, copies_, counters_);
}

}  // namespace tactus::detail
