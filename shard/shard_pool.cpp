#include <pthread.h>

#include <tactus/net/io/system_clock.hpp>
#include <tactus/shard/cpus.hpp>
#include <tactus/shard/datagram_shapes.hpp>
#include <tactus/shard/shard_pool.hpp>

namespace tactus::detail {
namespace {

/// A shard with no matches has only tasks and other shards' packets to wait for.
constexpr Duration idle_wake_interval = 4ms;

/// It dozes only once it has had no packet to pass on for this long.
constexpr Duration relay_patience = 1s;

/// Time for each player to be told several times that the server is shutting down.
constexpr Duration closing_time = 400ms;

constexpr Duration task_timeout = 5s;
constexpr Duration task_poll_interval = 200us;

/// To be given to the shards in turn. Empty: they are not pinned.
std::vector<int> cores_to_pin(const ShardPoolSettings& settings) {
    if (!settings.pin) {
        return {};
    }
    if (!settings.cpus.empty()) {
        return settings.cpus;
    }
    std::vector<int> allowed = allowed_cpus();
    const auto count = static_cast<int>(allowed.size());
    if (!why_cores_are_shared(count, settings.shards, tightest_cpu_quota()).empty()) {
        return {};
    }
    return allowed;
}

}  // namespace

ShardPool::ShardPool(const ShardPoolSettings& settings, const ClusterKey& key)
    : settings_(settings),
      key_(key),
      network_(settings.udp, settings.shards, settings.steer, settings.transport, gateway_shapes),
      queues_(settings.shards, settings.has_tunnels),
      metrics_(settings.shards) {
    settings_.shard.gateway.port_per_shard = network_.has_port_per_shard();
    const std::vector<int> cpus = cores_to_pin(settings);
    try {
        for (int index = 0; index < settings.shards; ++index) {
            const auto cpu = cpus.empty() ? std::nullopt : std::optional(cpus[index % cpus.size()]);
            std::promise<Started> started;
            std::future<Started> outcome = started.get_future();
            threads_.emplace_back([this, index, cpu, started = std::move(started)]() mutable {
                run(index, cpu, started);
            });
            started_.push_back(outcome.get());
        }
    } catch (...) {
        stop();
        throw;
    }
}

ShardPool::~ShardPool() {
    stop();
}

void ShardPool::stop() {
    stopping_ = true;
    for (std::thread& thread : threads_) {
        if (thread.joinable()) {
            thread.join();
        }
    }
}

void ShardPool::run(int index, std::optional<int> cpu, std::promise<Started>& started) {
    const SystemClock clock;
    MadeTransport made;
    std::unique_ptr<Shard> shard;
    try {
        pthread_setname_np(pthread_self(), ("shard-" + std::to_string(index)).c_str());
        // First, so that what follows is allocated near the core that will use it.
        if (cpu) {
            pin_this_thread(*cpu);
        }
        if (settings_.pin) {
            favour_this_thread();
        }
        made = network_.transport_for(index, metrics_[index].transport);
        shard = std::make_unique<Shard>(index, settings_.shard, key_, *made.transport, clock,
                                        queues_, metrics_[index]);
        if (settings_.realtime) {
            make_this_thread_realtime();
        }
        started.set_value({made.backend, made.fallback_reason});
    } catch (...) {
        started.set_exception(std::current_exception());
        return;
    }
    loop(*shard);
}

void ShardPool::loop(Shard& shard) const {
    // Counted from the last wake's start, so that one which overruns is followed at once.
    Instant woke = shard.now();
    const auto sleep_and_wake = [&](Duration interval) {
        sleep_until(Instant{(woke.time_since_epoch() / interval + 1) * interval});
        woke = shard.now();
        shard.wake();
    };
    const Duration busy_interval = settings_.shard.wake_interval;
    const Counter& handed_off = metrics_[shard.index()].packets_handed_off;
    std::uint64_t relayed = 0;
    Instant relaying_until = woke;
    while (!stopping_.load(std::memory_order_relaxed)) {
        if (relayed != handed_off.value()) {
            relayed = handed_off.value();
            relaying_until = woke + relay_patience;
        }
        const bool dozes = shard.is_empty() && woke >= relaying_until;
        sleep_and_wake(dozes ? std::max(idle_wake_interval, busy_interval) : busy_interval);
    }
    shard.each_match(
        [&](Match& match) { match.end(DisconnectReason::server_shutdown, shard.now()); });
    for (const Instant deadline = shard.now() + closing_time;
         !shard.is_empty() && shard.now() < deadline;) {
        sleep_and_wake(busy_interval);
    }
}

void ShardPool::retry_until_done(int shard, FunctionRef<void(Shard&)> work) {
    while (!stopping_) {
        try {
            call(shard, work);
            return;
        } catch (const ShardUnresponsive&) {
            std::this_thread::sleep_for(task_poll_interval);
        }
    }
}

void ShardPool::await_tick(int shard, MatchId match, Duration longest) {
    const auto next_tick = [&] {
        Instant next = Instant::max();
        call(shard, [&](Shard& owner) {
            const Match* running = owner.find(match);
            if (running != nullptr && running->seats().connected() > 0) {
                next = running->scheduler().next_tick();
            }
        });
        return next;
    };
    const Instant due = next_tick();
    if (due > SystemClock().now() + longest) {
        return;
    }
    sleep_until(due);
    // A wake runs its tasks before its ticks, so the time alone does not show that this one has
    // run.
    while (next_tick() == due) {
    }
}

void ShardPool::call(int shard, FunctionRef<void(Shard&)> work) {
    std::list<Task> own;
    Task& task = own.emplace_back(work);
    if (stopping_ || !queues_.post_task(shard, task)) {
        throw ShardUnresponsive("shard " + std::to_string(shard) + " is stopping or overloaded");
    }
    // Polling, because waking a waiter would cost the shard a system call.
    const Instant deadline = SystemClock().now() + task_timeout;
    while (task.state != Task::State::done) {
        std::this_thread::sleep_for(task_poll_interval);
        Task::State queued = Task::State::queued;
        if ((stopping_ || SystemClock().now() > deadline) &&
            task.state.compare_exchange_strong(queued, Task::State::cancelled)) {
            const std::scoped_lock lock(abandoned_mutex_);
            abandoned_.remove_if([](const Task& old) { return old.state == Task::State::dropped; });
            abandoned_.splice(abandoned_.end(), own);
            throw ShardUnresponsive("shard " + std::to_string(shard) + " did not answer in time");
        }
    }
}

}  // namespace tactus::detail
