#include <tactus/app/loadgen/crowd.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus {
namespace {

constexpr Duration wake_interval = 1ms;
constexpr Duration longest_catch_up = 150ms;
constexpr Duration publish_interval = 200ms;

/// A pace that one shard's key exchanges and the gateway's limit for one address keep up with.
constexpr int joins_per_wake = 1;

CrowdTotals totals_of(const Client& client) {
    const ClientStats& stats = client.stats();
    const bool joined = stats.snapshots_received > 0;
    const bool playing = client.state() == ClientState::playing;
    const bool closed = client.state() == ClientState::closed;
    return {.joined = joined ? 1 : 0,
            .playing = playing ? 1 : 0,
            .never_joined = closed && !joined ? 1 : 0,
            .seats_lost = closed && joined ? 1 : 0,
            .reasons = closed ? Figures::Tally{{std::string(name_of(client.reason())), 1}}
                              : Figures::Tally{},
            .inputs = stats.input_packets_sent,
            .input_bytes = stats.input_bytes_sent,
            .snapshots = stats.snapshots_received,
            .snapshot_bytes = stats.snapshot_bytes_received,
            .decode_errors = stats.decode_errors,
            .desyncs = stats.desyncs,
            .corrections = stats.corrections,
            .reconnects = stats.reconnects,
            .longest_gap = stats.longest_snapshot_gap,
            .round_trips = playing ? stats.round_trip : Duration{}};
}

}  // namespace

void CrowdTotals::add(const CrowdTotals& other) {
    joined += other.joined;
    playing += other.playing;
    never_joined += other.never_joined;
    seats_lost += other.seats_lost;
    for (const auto& [reason, count] : other.reasons) {
        reasons[reason] += count;
    }
    inputs += other.inputs;
    input_bytes += other.input_bytes;
    snapshots += other.snapshots;
    snapshot_bytes += other.snapshot_bytes;
    events += other.events;
    decode_errors += other.decode_errors;
    desyncs += other.desyncs;
    corrections += other.corrections;
    reconnects += other.reconnects;
    longest_gap = std::max(longest_gap, other.longest_gap);
    round_trips += other.round_trips;
    busy = std::max(busy, other.busy);
}

Crowd::Member::Member(const GameType& game, std::string_view ticket, const ClientOptions& options,
                      Instant now)
    : client(game, ticket, options, now), bot(game, secure_random<std::uint64_t>()) {}

Crowd::Crowd(const GameType& game, Cipher cipher)
    : game_(game),
      options_{.cipher = cipher, .follows_redirects = false, .maps = std::make_shared<MapCache>()},
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Crowd::add(std::string ticket) {
    const std::scoped_lock lock(mutex_);
    tickets_.push_back(std::move(ticket));
}

CrowdTotals Crowd::totals() const {
    const std::scoped_lock lock(mutex_);
    return totals_;
}

void Crowd::stop() {
    thread_.request_stop();
    thread_.join();
}

void Crowd::admit(Instant now) {
    const std::scoped_lock lock(mutex_);
    for (int count = 0; count < joins_per_wake && !tickets_.empty(); ++count) {
        members_.emplace_back(game_, tickets_.front(), options_, now);
        next_frames_.push_back(now);
        tickets_.pop_front();
    }
}

void Crowd::publish() {
    CrowdTotals totals{.events = events_, .busy = busy_};
    for (const Member& member : members_) {
        totals.add(totals_of(member.client));
    }
    const std::scoped_lock lock(mutex_);
    totals_ = std::move(totals);
}

void Crowd::run_frames(Instant due) {
    due_.clear();
    for (std::size_t index = 0; index < next_frames_.size(); ++index) {
        if (next_frames_[index] <= due) {
            due_.push_back(index);
        }
    }
    for (std::size_t turn = 0; turn < due_.size(); ++turn) {
        if (turn + 2 < due_.size()) {
            prefetch(&members_[due_[turn + 2]], sizeof(Member));
            members_[due_[turn + 1]].client.prefetch_state();
        }
        Member& member = members_[due_[turn]];
        // A frame that is late runs as of its own time, and the next follows at once. Otherwise a
        // busy generator would put two steps in one packet, and so ease the load.
        const Instant real = SystemClock().now();
        const Instant on_time = next_frames_[due_[turn]] + 4 * wake_interval;
        const Instant now = std::clamp(on_time, real - longest_catch_up, real);
        member.bot.play(member.client);
        member.sink.pump(member.client, now);
        while (const std::optional<AnyEvent> event = member.client.poll_event()) {
            events_ += event->is_effect ? 0 : 1;
        }
        next_frames_[due_[turn]] = member.client.next_update(now);
    }
}

void Crowd::run(const std::stop_token& stop) {
    const SystemClock clock;
    Instant publish_at = clock.now();
    while (!stop.stop_requested()) {
        const Instant start = clock.now();
        admit(start);
        run_frames(start);
        if (start >= publish_at) {
            publish();
            publish_at = start + publish_interval;
        }
        busy_ += clock.now() - start;
        sleep_until(start + wake_interval);
    }
    publish();
    for (Member& member : members_) {
        member.client.leave(member.sink, clock.now());
    }
}

}  // namespace tactus
