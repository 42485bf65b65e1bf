// All that crosses between threads. Each queue is bounded and lock-free, and on a shard's side no
// call blocks or allocates.
#pragma once

#include <atomic>
#include <memory>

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

class ShardQueues {
public:
    explicit ShardQueues(int shards, bool has_tunnels = false);
    ~ShardQueues();

    int shards() const { return static_cast<int>(mailboxes_.size()); }

    // Shard to shard: packets that arrived on the wrong core. They are copied in, and the copy is
    // the visitor's during its call. When the queue is full the packet is dropped and counted.
    bool hand_off(int from, int to, const Datagram& datagram);
    void each_handed_off(int shard, FunctionRef<void(const Datagram&)> visit);

    // Between the shards and the one thread that serves WebSockets, if there are tunnels. What goes
    // in comes out of `each_handed_off`. Going out, `from` is whom it is for. When a queue is full
    // the packet is dropped and counted.

    bool has_tunnels() const { return has_tunnels_; }
    bool tunnel_in(const Datagram& datagram);
    bool tunnel_out(int shard, const Datagram& datagram);
    void each_tunnelled_out(FunctionRef<void(const Datagram&)> visit);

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

    std::vector<std::unique_ptr<Mailbox>> mailboxes_;
    bool has_tunnels_;
};

}  // namespace tactus::detail
