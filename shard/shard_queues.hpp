// All that crosses between threads. Each queue is bounded and lock-free, and on a shard's side no
// call blocks or allocates.
#pragma once

#include <atomic>
#include <memory>
#include <span>

#include <tactus/core/function_ref.hpp>
#include <tactus/match/services.hpp>
#include <tactus/net/io/transport.hpp>

namespace tactus::detail {

class Shard;
struct HostedMatch;

/// Work that the control plane wants done on a shard. The caller owns it, and must keep it until
/// it is `done` or `dropped`.
struct Task {
    enum class State : std::uint8_t { queued, running, done, cancelled, dropped };

    explicit Task(FunctionRef<void(Shard&)> to_do) : work(to_do) {}

    FunctionRef<void(Shard&)> work;
    std::atomic<State> state{State::queued};
};

/// Between the shards and one of the threads that serve browsers, for that thread. It owns a range
/// of tunnel numbers, which it knows by their places in that range.
class TunnelQueues {
public:
    TunnelQueues(int shards, std::uint16_t first_number, std::size_t capacity);
    ~TunnelQueues();

    std::size_t capacity() const { return capacity_; }
    std::uint16_t number_of(std::size_t place) const {
        return static_cast<std::uint16_t>(first_number_ + place);
    }

    /// The datagram is copied, and comes out of `each_handed_off`. False if the queue is full.
    bool send_to_shard(const Address& from, Bytes datagram);

    /// A datagram's `from` is whom it is for.
    void each_from_shards(FunctionRef<void(std::size_t place, const Datagram&)> visit);

private:
    friend class ShardQueues;
    struct BothWays;

    std::uint16_t first_number_;
    std::size_t capacity_;
    std::vector<std::unique_ptr<BothWays>> by_shard_;
};

class ShardQueues {
public:
    explicit ShardQueues(int shards, bool has_tunnels = false);
    ~ShardQueues();

    int shards() const { return static_cast<int>(mailboxes_.size()); }

    // Shard to shard: packets that arrived on the wrong core. They are copied in, and the copy is
    // the visitor's during its call. When the queue is full the packet is dropped and counted.
    bool hand_off(int from, int to, const Datagram& datagram);
    void each_handed_off(int shard, FunctionRef<void(const Datagram&)> visit);

    // Between the shards and the threads that serve browsers, if there are tunnels. When a queue is
    // full the packet is dropped and counted.

    static constexpr std::size_t max_tunnel_threads = 64;

    bool has_tunnels() const { return has_tunnels_; }

    /// Makes the queues for one more thread, with the next `capacity` tunnel numbers. For one
    /// control thread, while the shards run.
    TunnelQueues& add_tunnel_queues(std::size_t capacity);

    /// The datagram's `from` is whom it is for.
    bool tunnel_out(int shard, const Datagram& datagram);

    // Control plane to shard, from any thread. When the queue is full the caller is told.
    bool post_task(int shard, Task& task);
    Task* next_task(int shard);

    // Shard to control plane. When the queue is full the notice is dropped and counted.
    bool post_notice(int shard, const Notice& notice);
    void each_notice(FunctionRef<void(const Notice&)> visit);

    // Shard to control plane. When the queue is full the player is turned back.
    bool post_travel_request(int shard, const TravelRequest& request);
    std::optional<TravelRequest> next_travel_request();

    // Shard to control plane: a match that is over, to be freed there. The queue owns it if this
    // returns true. When the queue is full the shard keeps it and tries again.
    bool retire(int shard, HostedMatch* hosted);
    std::unique_ptr<HostedMatch> next_retired();

private:
    struct Mailbox;

    std::span<const std::unique_ptr<TunnelQueues>> tunnel_queues() const;

    std::vector<std::unique_ptr<Mailbox>> mailboxes_;
    bool has_tunnels_;

    /// In the order of their numbers. Shards look at only as many as `open_tunnel_queues_` says.
    std::array<std::unique_ptr<TunnelQueues>, max_tunnel_threads> tunnel_queues_;
    std::atomic<std::size_t> open_tunnel_queues_{0};
};

}  // namespace tactus::detail
