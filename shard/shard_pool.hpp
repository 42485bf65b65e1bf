// The data plane of one server: a thread, a transport and a Shard for each core.
#pragma once

#include <future>
#include <list>
#include <mutex>
#include <thread>

#include <tactus/net/io/network.hpp>
#include <tactus/shard/shard.hpp>

namespace tactus::detail {

struct ShardPoolSettings {
    Address udp = Address::ipv4({}, 7777);
    int shards = 1;
    bool pin = true;
    bool realtime = false;
    std::vector<int> cpus;  ///< Given to the shards in turn. Empty: those that are allowed.

    /// Without it packets are spread by address, and most need a hand-off.
    bool steer = true;
    bool has_tunnels = false;  ///< For players who come by WebSocket.

    TransportOptions transport;
    ShardSettings shard;
};

/// A shard did not get to a task in time. The task will never run.
class ShardUnresponsive : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Any thread may call it.
class ShardPool {
public:
    /// What a shard's transport turned out to be.
    struct Started {
        Backend backend = Backend::socket;
        std::string fallback_reason;
    };

    /// Returns once every shard is running, or throws std::runtime_error with advice.
    ShardPool(const ShardPoolSettings& settings, const ClusterKey& key);
    ~ShardPool();

    /// Tells every player that the server is shutting down, and stops the shards.
    void stop();

    /// Runs `work` on the shard's thread and waits for it. The work must not block or allocate.
    void call(int shard, FunctionRef<void(Shard&)> work);

    /// The same for work that must not be left undone: it waits for as long as the host runs.
    void retry_until_done(int shard, FunctionRef<void(Shard&)> work);

    /// Returns just after the match's next tick. It returns at once if nobody is playing the match,
    /// or that tick is further off than `longest`. Throws as `call` does.
    void await_tick(int shard, MatchId match, Duration longest);

    Address address() const { return network_.addresses().front(); }
    const Network& network() const { return network_; }
    int shards() const { return queues_.shards(); }
    const ShardMetrics& metrics(int shard) const { return metrics_[shard]; }
    const Started& started(int shard) const { return started_[shard]; }

    /// For notices and retired matches.
    ShardQueues& queues() { return queues_; }

private:
    void run(int index, std::optional<int> cpu, std::promise<Started>& started);
    void loop(Shard& shard) const;

    ShardPoolSettings settings_;
    ClusterKey key_;
    Network network_;
    ShardQueues queues_;
    std::vector<ShardMetrics> metrics_;
    std::vector<Started> started_;
    std::atomic<bool> stopping_{false};

    /// Tasks that timed out, kept until their shard has let go of them.
    std::mutex abandoned_mutex_;
    std::list<Task> abandoned_;

    std::vector<std::thread> threads_;
};

}  // namespace tactus::detail
