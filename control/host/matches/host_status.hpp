// What a host tells its cluster: who it is, what it runs, and whether it takes matches.
#pragma once

#include <filesystem>

#include <tactus/control/cluster/link.hpp>
#include <tactus/control/host/matches/hosted_maps.hpp>
#include <tactus/control/host/matches/match_registry.hpp>
#include <tactus/control/host/matches/memory_budget.hpp>
#include <tactus/shard/shard_pool.hpp>

namespace tactus::detail {

/// Any thread may call it. On a lone host `cluster` is null, and there is no lease to renew.
class HostStatus {
public:
    /// `identity` has what never changes: the id, zone, addresses, shards and room. With
    /// `resolved`, the addresses are instead where the host's names point at the time.
    HostStatus(const HostLease& identity, const ShardPool& shard_pool,
               const MatchRegistry& registry, const HostedMaps& maps, const LiveKeys& keys,
               MemoryBudget& memory, ClusterLink* cluster,
               const ResolvedAddresses* resolved = nullptr)
        : identity_(identity),
          shard_pool_(shard_pool),
          registry_(registry),
          maps_(maps),
          keys_(keys),
          memory_(memory),
          cluster_(cluster),
          resolved_(resolved) {}

    const HostLease& identity() const { return identity_; }

    /// The API is listening there, so the host can be announced.
    void open(const Address& api);

    HostLease describe() const;

    /// Measures the loss and renews the lease. If Redis is away, the next renewal will do.
    void renew();

    /// Ends the lease for good, so that nobody need wait for it to lapse.
    void give_up_lease();

    /// How often a renewal has found no lease or a sign of a failover, so that Redis may have lost
    /// keys, and whether that has happened since a time.
    std::uint64_t redis_losses() const { return redis_losses_; }
    bool has_lost_redis_since(Instant time) const;

    /// The file exists while the host is cordoned, so that a restart does not open it. Call it
    /// before `open`.
    void keep_cordon_in(std::filesystem::path file);

    void cordon(bool is_cordoned);
    void drain();
    void begin_shutdown() { is_stopping_ = true; }
    bool takes_matches() const { return !is_cordoned_ && !is_draining_ && !is_stopping_; }

    /// A host that is being emptied fills no match, and nor does one that players cannot reach
    /// while there are others. But a world has nowhere else to be joined.
    bool takes_joins(bool is_to_a_world) const {
        return (takes_matches() && (has_link_ || cluster_ == nullptr)) || is_to_a_world;
    }

    bool is_stopping() const { return is_stopping_; }
    bool is_cordoned() const { return is_cordoned_; }
    bool is_draining() const { return is_draining_; }

    /// Where the coordinators answer players. While there are none, where they last did. Only a
    /// host that has a name itself gives theirs, so that another's tickets stay readable by 0.1.
    std::vector<PublicAddress> locators();

private:
    struct Traffic {
        std::uint64_t passed = 0;
        std::uint64_t dropped = 0;
    };

    void check_link();
    double own_loss();
    double players_loss() const;
    void store_cordon() const;
    void read_locators();
    void note_redis_loss();

    const HostLease& identity_;
    const ShardPool& shard_pool_;
    const MatchRegistry& registry_;
    const HostedMaps& maps_;
    const LiveKeys& keys_;
    MemoryBudget& memory_;
    ClusterLink* cluster_;
    const ResolvedAddresses* resolved_;

    std::atomic<bool> is_cordoned_{false};
    std::atomic<bool> is_draining_{false};
    std::atomic<bool> is_stopping_{false};
    std::atomic<bool> has_given_up_lease_{false};
    std::atomic<bool> has_link_{true};
    std::atomic<double> loss_{0};
    std::atomic<std::uint64_t> redis_losses_{0};
    std::atomic<std::uint64_t> redis_failures_{0};  ///< Redis::failure_count, at the last loss.
    std::atomic<Instant> last_redis_loss_{Instant::min()};

    std::mutex cordoning_;
    std::filesystem::path cordon_file_;

    std::mutex renewing_;
    std::uint64_t renewals_ = 0;
    std::deque<Traffic> traffic_;  ///< The totals at each of the last few renewals.

    mutable std::mutex mutex_;
    Address api_;
    std::vector<PublicAddress> locators_;
};

}  // namespace tactus::detail
