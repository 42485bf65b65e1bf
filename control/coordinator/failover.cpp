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
        if (std::ranges::count(live, owner) == 0 && address_in_host_id(owner)) {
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
    std::vector<Orphan> orphans;
    const Instant now = SystemClock().now();
    for (MatchRecord& match : find_orphans()) {
        const auto known = waiting_.find({match.id, match.epoch});
        orphans.push_back({std::move(match), known == waiting_.end() ? now : known->second});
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
            waiting_.emplace(std::pair(orphan.match.id, orphan.match.epoch), orphan.since);
        }
    }
    counters_.orphans = waiting_.size();
    std::ranges::for_each(workers, &std::future<void>::get);
}

bool Failover::recover(const Orphan& orphan) {
    const MatchRecord& match = orphan.match;
    const std::optional<CheckpointLabel> label = cluster_.cache.label(match.id);
    if (!label) {
        return give_up(match, "its host was lost, and it has no checkpoint");
    }
    const CrashCounts crash_counts = cluster_.cache.note_loss(match.id, match.host);
    const bool has_crashed_hosts = crash_counts.crashes >= crashes_to_quarantine;
    if (!label->map.empty() &&
        (has_crashed_hosts || crash_counts.unexplained >= unexplained_losses_to_quarantine)) {
        const bool is_done =
            give_up(match, has_crashed_hosts ? quarantine_reason
                                             : "quarantined: five hosts in a row died under it");
        counters_.quarantined += is_done ? 1 : 0;
        return is_done;
    }

    PlacementRequest wanted{.map = label->map, .build = label->build, .map_hash = label->map_hash};
    wanted.prefer(match.zone);
    {
        const std::scoped_lock lock(mutex_);
        wanted.avoided_hosts = unreachable_;
    }
    std::string bad_checkpoint;
    bool may_yet_work = false;
    const auto next_host = [&] {
        std::optional<HostDirectory::Choice> choice = directory_.place(wanted);
        if (!choice && label->is_persistent && wanted.map_hash && bad_checkpoint.empty()) {
            // A persistent match may fit an edited map. If not, a host with the original version
            // may still appear.
            wanted.map_hash.reset();
            may_yet_work = true;
            choice = directory_.place(wanted);
        }
        return choice;
    };
    while (const std::optional<HostDirectory::Choice> host = next_host()) {
        wanted.avoided_hosts.insert(host->id);
        try {
            const HttpResponse answer =
                cluster_.peers.ask_to_resume(host->api, match.id, match.epoch, {});
            if (answer.status == 200) {
                log(LogLevel::info, "match " + to_string(match.id) + ": recovered from " +
                                        match.host + " on " + host->id);
                return true;
            }
            if (answer.status == 409) {
                // Another takeover got there first. The next sweep will see how it went.
                return false;
            }
            bad_checkpoint = answer.status == 422 ? detail_of(answer) : bad_checkpoint;
            may_yet_work = may_yet_work || answer.status != 422;
        } catch (const PeerUnreachable&) {
            may_yet_work = true;
            const std::scoped_lock lock(mutex_);
            unreachable_.insert(host->id);
        }
    }
    if (!bad_checkpoint.empty() && !may_yet_work) {
        return give_up(match, bad_checkpoint);
    }
    return SystemClock().now() - orphan.since >= patience_ &&
           give_up(match, "no host could take it: " + explain_refusal(directory_.hosts(), wanted));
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
           abandon(match, reason, cluster_.cache, history_, counters_);
}

}  // namespace tactus::detail
