#include <utility>

#include <tactus/shard/shard.hpp>

namespace tactus::detail {
namespace {

/// Bounds on one wake, so that a flood or a busy API cannot starve the ticks.
constexpr std::size_t max_packets_per_wake = 16384;
constexpr int max_tasks_per_wake = 32;

/// A tick that takes longer is an overrun.
constexpr Duration tick_budget = 16ms;

constexpr Duration player_count_interval = 100ms;

/// The point in the interval at which a match ticks. Steps of the golden ratio spread any number of
/// matches evenly. It falls on a whole millisecond, as wakes do.
Duration phase_of(int place, Duration interval) {
    const std::uint32_t share = static_cast<std::uint32_t>(place) * 0x9e3779b9U;
    return (interval / 1ms * share >> 32) * 1ms;
}

}  // namespace

Shard::Shard(int index, const ShardSettings& settings, const ClusterKey& key, Transport& transport,
             const Clock& clock, ShardQueues& queues, ShardMetrics& metrics)
    : index_(index),
      transport_(transport),
      clock_(clock),
      queues_(queues),
      metrics_(metrics),
      tunnels_(index, transport, queues, metrics.transport.send_failures),
      services_{queues.has_tunnels() ? static_cast<DatagramSink&>(tunnels_) : transport, writer_,
                metrics.play, *this},
      matches_(settings.max_matches),
      gateway_(static_cast<std::uint8_t>(index), settings.gateway, key, matches_, services_) {}

void Shard::post(const Notice& notice) {
    if (!queues_.post_notice(index_, notice)) {
        metrics_.notices_dropped.add();
    }
}

Match* Shard::adopt(std::unique_ptr<HostedMatch>& hosted, Need need) {
    const std::optional<int> place = matches_.free_place();
    // While any match is stretched, a newcomer would be paid for by those already here.
    const bool is_busy = load_.load() > LoadMeter::full || load_.pressure().level > 0;
    if (!place || (is_busy && need == Need::ordinary)) {
        return nullptr;
    }
    Match& match = hosted->match;
    const Duration interval = match.scheduler().interval();
    const Duration start_of_next = (now().time_since_epoch() / interval + 1) * interval;
    Instant first_tick{start_of_next + phase_of(*place, interval)};
    if (match.is_restored() && first_tick - interval > now()) {
        first_tick -= interval;
    }
    match.start(services_, first_tick);
    if (match.is_restored()) {
        gateway_.handshakes().expect_followers(now());
    }
    gateway_.handshakes().forwardings().remove(match.plan().id);
    matches_.put(*place, std::move(hosted));
    metrics_.matches.set(matches_.size());
    return &match;
}

void Shard::forward(MatchId id, const CloseMessage& close_message) {
    gateway_.handshakes().forwardings().add(id, close_message);
    if (const std::optional<int> place = matches_.find(id)) {
        matches_.at(*place)->match.hand_over(close_message, now());
        matches_.unlist(*place);
    }
}

Match* Shard::find(MatchId id) {
    const std::optional<int> place = matches_.find(id);
    if (!place) {
        return nullptr;
    }
    gateway_.data_path().deliver(*matches_.at(*place));
    return &matches_.at(*place)->match;
}

void Shard::each_match(FunctionRef<void(Match&)> visit) const {
    for (int place = 0; place < matches_.places(); ++place) {
        if (HostedMatch* hosted = matches_.at(place)) {
            visit(hosted->match);
        }
    }
}

Instant Shard::finish_phase(Phase phase, Instant start) {
    const Instant end = clock_.now();
    metrics_.phase_time[static_cast<int>(phase)].record(end - start);
    return end;
}

void Shard::wake() {
    const Instant start = clock_.now();
    metrics_.wakes.add();
    receive(start);
    run_tasks();
    if (std::exchange(services_.has_rescheduled, false)) {
        for (int place = 0; place < matches_.places(); ++place) {
            if (const HostedMatch* hosted = matches_.at(place)) {
                matches_.next_tick(place) = hosted->match.scheduler().next_tick();
            }
        }
    }
    Instant now = finish_phase(Phase::receive, start);

    // Only ticks that were due when the packets were read, so that none runs without its inputs.
    for (int place = 0; place < matches_.places(); ++place) {
        if (matches_.next_tick(place) <= start) {
            now = tick(place, now);
        }
    }
    // Again, so that on a busy shard a request does not wait for a whole wake.
    run_tasks();
    transport_.flush();
    now = finish_phase(Phase::flush, now);
    metrics_.busy_nanoseconds.add(static_cast<std::uint64_t>((now - start).count()));

    if (load_.record(now - start, now)) {
        update_load();
    }
    if (now >= next_player_count_ || is_empty()) {
        next_player_count_ = now + player_count_interval;
        std::uint64_t players = 0;
        each_match([&](const Match& match) { players += match.seats().connected(); });
        metrics_.players.set(players);
    }
}

void Shard::update_load() {
    std::uint32_t priorities = 0;
    bool has_steps_left = false;
    each_match([&](const Match& match) {
        const TickSettings& tick = match.plan().hosted.settings.tick;
        if (tick.min < tick.max && match.seats().connected() > 0) {
            priorities |= 1U << tick.priority;
            has_steps_left = has_steps_left || match.scheduler().governor().has_steps_left();
        }
    });
    load_.adjust(priorities, has_steps_left);
    services_.pressure = load_.pressure();
    metrics_.load_per_mille.set(static_cast<std::uint64_t>(1000 * load_.load()));
    metrics_.stretch_level.set(load_.pressure().level);
}

[[gnu::noinline, gnu::flatten]] void Shard::receive(Instant now) {
    gateway_.handshakes().begin_wake(now);
    for (std::size_t count = 0; count < max_packets_per_wake;) {
        const std::span<const Datagram> batch = transport_.receive();
        if (batch.empty()) {
            break;
        }
        metrics_.packets_received.add(batch.size());
        count += batch.size();
        gateway_.data_path().prefetch_for(batch);
        std::size_t bytes = 0;
        for (const Datagram& datagram : batch) {
            bytes += datagram.bytes.size();
            route(datagram, now);
        }
        metrics_.bytes_received.add(bytes);
    }
    queues_.each_handed_off(index_,
                            [&](const Datagram& datagram) { gateway_.receive(datagram, now); });
}

void Shard::route(const Datagram& datagram, Instant now) {
    const int owner =
        datagram.bytes.size() > steering_offset ? datagram.bytes[steering_offset] : index_;
    if (owner == index_ || owner >= queues_.shards()) [[likely]] {
        gateway_.receive(datagram, now);
    } else if (queues_.hand_off(index_, owner, datagram)) {
        metrics_.packets_handed_off.add();
    } else {
        metrics_.play.drop(DropReason::handoff_full);
    }
}

void Shard::run_tasks() {
    for (int count = 0; count < max_tasks_per_wake; ++count) {
        Task* task = queues_.next_task(index_);
        if (task == nullptr) {
            return;
        }
        Task::State state = Task::State::queued;
        const bool wanted = task->state.compare_exchange_strong(state, Task::State::running);
        if (wanted) {
            task->work(*this);
        }
        // The last touch: its owner may free it at once.
        task->state.store(wanted ? Task::State::done : Task::State::dropped);
    }
}

Instant Shard::tick(int place, Instant start) {
    Match& match = matches_.at(place)->match;
    metrics_.tick_lateness.record(start - match.scheduler().next_tick());
    metrics_.play.running_match.set(match.plan().id.value);
    gateway_.data_path().deliver(*matches_.at(place));
    const Instant opened = finish_phase(Phase::open, start);
    match.simulate(start);
    const Instant simulated = finish_phase(Phase::simulate, opened);
    match.capture(simulated);
    const Instant captured = finish_phase(Phase::capture, simulated);
    match.send(captured);
    metrics_.play.running_match.set(0);
    const Instant end = finish_phase(Phase::send, captured);
    match.scheduler().note_cost(end - start);
    metrics_.tick_time.record(end - start);
    metrics_.overruns.add(end - start > tick_budget ? 1 : 0);

    matches_.next_tick(place) = match.scheduler().next_tick();
    if (match.is_over() && queues_.retire(index_, matches_.at(place))) {
        matches_.release(place);
        metrics_.matches.set(matches_.size());
    }
    return end;
}

}  // namespace tactus::detail
