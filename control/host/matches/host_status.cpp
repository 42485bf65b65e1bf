#include <cmath>
#include <fstream>

#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/host/matches/host_status.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t renewals_in_loss = 10;

// With fewer than these, one burst or a few players on a bad network would decide the loss.
constexpr std::uint64_t min_packets_for_loss = 1000;
constexpr int min_players_for_loss = 32;

/// A member of a struct goes by "outer.inner", and an element by the path of its list.
void add_seat_paths(const FieldType& type, const std::string& path,
                    std::vector<std::string>& paths) {
    if (type.is_seat) {
        paths.push_back(path);
    }
    for (const FieldType& part : type.parts) {
        add_seat_paths(part, type.has_elements() ? path : path + "." + part.name, paths);
    }
}

MapOffer offer_of(const HostedMap& hosted, bool is_current) {
    const Map& map = *hosted.map;
    const GameType& game = map.game();
    MapOffer offer{map.name(), game.name, game.build_id, map.hash(), map.seats(), is_current};
    for (const FieldType& field : game.outcome.layout().field_types) {
        add_seat_paths(field, field.name, offer.outcome_seats);
    }
    return offer;
}

}  // namespace

void HostStatus::open(const Address& api) {
    {
        const std::scoped_lock lock(mutex_);
        api_ = api;
    }
    memory_.note_threads_started();
    renew();
}

HostLease HostStatus::describe() const {
    HostLease lease = identity_;
    if (std::vector<Address> now = resolved_ != nullptr ? resolved_->current() : lease.addresses;
        !now.empty()) {
        lease.addresses = std::move(now);
    }
    const auto current = maps_.current();
    for (const auto& [name, hosted] : *current) {
        lease.maps.push_back(offer_of(hosted, true));
    }
    for (const HostedMap& hosted : maps_.replaced()) {
        lease.maps.push_back(offer_of(hosted, false));
    }
    lease.cluster_keys = keys_.current()->fingerprints();
    lease.matches = registry_.live_count();
    lease.seats = registry_.seats();
    lease.is_full = true;
    std::uint64_t load_per_mille = 0;
    for (int shard = 0; shard < shard_pool_.shards(); ++shard) {
        const ShardMetrics& metrics = shard_pool_.metrics(shard);
        const std::uint64_t load = metrics.load_per_mille.value();
        lease.players += static_cast<int>(metrics.players.value());
        load_per_mille += load;
        lease.is_full = lease.is_full && (static_cast<double>(load) > 1000 * LoadMeter::full ||
                                          metrics.stretch_level.value() > 0);
    }
    const MemoryBudget::Room room = memory_.room();
    lease.memory = {.limit = room.limit.bytes, .room = room.bytes, .matches = memory_.charged()};
    for (MapOffer& offer : lease.maps) {
        offer.match_bytes = memory_.known_size(offer.name, MemoryBudget::Part::match);
    }
    // A coordinator of release 0.1 knows nothing of memory, but does pass over a full host.
    lease.is_full = lease.is_full || is_out_of_memory(lease);
    lease.load = static_cast<double>(load_per_mille) / (1000.0 * shard_pool_.shards());
    // With no link it loses everything, which a coordinator of release 0.1 understands too.
    lease.has_link = has_link_;
    lease.loss = lease.has_link ? std::round(loss_ * 1000) / 1000 : 1;
    lease.is_cordoned = is_cordoned_;
    lease.is_draining = is_draining_;
    const std::scoped_lock lock(mutex_);
    lease.api = api_;
    return lease;
}

double HostStatus::own_loss() {
    Traffic now{.dropped = shard_pool_.network().receive_drops()};
    for (int shard = 0; shard < shard_pool_.shards(); ++shard) {
        const ShardMetrics& metrics = shard_pool_.metrics(shard);
        now.passed += metrics.packets_received.value() + metrics.play.packets_sent.value();
        now.dropped += metrics.transport.send_failures.value() +
                       metrics.play.drops[static_cast<int>(DropReason::handoff_full)].value();
    }
    traffic_.push_back(now);
    if (traffic_.size() > renewals_in_loss) {
        traffic_.pop_front();
    }
    const std::uint64_t dropped = now.dropped - traffic_.front().dropped;
    const std::uint64_t all = dropped + now.passed - traffic_.front().passed;
    return all < min_packets_for_loss ? 0 : static_cast<double>(dropped) / static_cast<double>(all);
}

double HostStatus::players_loss() const {
    // The median player's, which is high only if the fault is at this end.
    std::vector<std::pair<float, int>> matches;
    int players = 0;
    for (const std::shared_ptr<MatchEntry>& entry : registry_.live()) {
        players += matches.emplace_back(entry->median_loss, entry->players).second;
    }
    std::ranges::sort(matches);
    int counted = 0;
    for (const auto& [loss, count] : matches) {
        counted += count;
        if (players >= min_players_for_loss && 2 * counted >= players) {
            return loss;
        }
    }
    return 0;
}

void HostStatus::check_link() {
    const std::optional<NicStatus> nic = shard_pool_.network().nic_status();
    if (nic && has_link_.exchange(nic->link_up) != nic->link_up) {
        log(nic->link_up ? LogLevel::info : LogLevel::warning,
            nic->link_up ? "the card's link is up" : "the card's link is down");
    }
}

void HostStatus::renew() {
    const std::scoped_lock one_at_a_time(renewing_);
    check_link();
    loss_ = std::max(own_loss(), players_loss());
    if (cluster_ == nullptr || has_given_up_lease_) {
        return;
    }
    HostLease lease = describe();
    lease.renewal = ++renewals_;
    try {
        // A replica that takes over at once still has the lease, but maybe not the latest writes.
        if ((!cluster_->leases.renew(lease) && renewals_ > 1) ||
            cluster_->redis.failure_count() != redis_failures_) {
            note_redis_loss();
        }
        read_locators();
    } catch (const RedisError&) {
        note_redis_loss();
    }
}

void HostStatus::note_redis_loss() {
    const std::uint64_t failures = cluster_->redis.failure_count();
    last_redis_loss_ = SystemClock().now();
    redis_failures_ = failures;
    ++redis_losses_;
}

bool HostStatus::has_lost_redis_since(Instant time) const {
    return cluster_ != nullptr &&
           (cluster_->redis.failure_count() != redis_failures_ || last_redis_loss_.load() >= time);
}

void HostStatus::give_up_lease() {
    has_given_up_lease_ = true;
    const std::scoped_lock after_any_renewal(renewing_);
    try {
        if (cluster_ != nullptr) {
            cluster_->leases.give_up(identity_.id);
        }
    } catch (const RedisError&) {
        return;  // It lapses by itself.
    }
}

void HostStatus::keep_cordon_in(std::filesystem::path file) {
    cordon_file_ = std::move(file);
    if (std::error_code ignored; std::filesystem::exists(cordon_file_, ignored)) {
        is_cordoned_ = true;
        log(LogLevel::warning,
            "still cordoned, so it takes no matches; to open it, POST /v1/cordon with "
            "\"cordoned\": false");
    }
}

/// A failing disk is a reason to cordon a host, so it must not keep anyone from doing that.
void HostStatus::store_cordon() const {
    std::error_code error;
    if (!is_cordoned_) {
        std::filesystem::remove(cordon_file_, error);
    } else if (!std::ofstream(cordon_file_)) {
        error = {errno, std::generic_category()};
    }
    if (error) {
        log(LogLevel::error, "a restart will undo this change of the cordon: " +
                                 cordon_file_.string() + ": " + error.message());
    }
}

void HostStatus::cordon(bool is_cordoned) {
    const std::scoped_lock one_at_a_time(cordoning_);
    if (is_cordoned_.exchange(is_cordoned) != is_cordoned) {
        log(LogLevel::info, is_cordoned ? "cordoned: it takes no more matches" : "uncordoned");
        store_cordon();
        renew();
    }
}

void HostStatus::drain() {
    if (!is_draining_.exchange(true)) {
        log(LogLevel::info, "draining " + std::to_string(registry_.live_count()) + " match(es)");
        renew();
    }
}

void HostStatus::read_locators() {
    std::vector<PublicAddress> live = cluster_->leases.locators(!identity_.advertised.empty());
    const std::scoped_lock lock(mutex_);
    if (!live.empty()) {
        locators_ = std::move(live);
    }
}

std::vector<PublicAddress> HostStatus::locators() {
    std::unique_lock lock(mutex_);
    if (locators_.empty() && cluster_ != nullptr && cluster_->redis.is_up()) {
        lock.unlock();
        try {
            read_locators();
        } catch (const RedisError&) {
            return {};
        }
        lock.lock();
    }
    return locators_;
}

}  // namespace tactus::detail
