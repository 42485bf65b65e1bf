// scripts/bench host: a host's control plane under the output of 10,000 matches on 48 shards.
//
// Bots play one full arena match in virtual time, and its captures then stand for every match's.
// They go through the real checkpointer, recorder and history writer, on as many threads as such a
// host has, into Redis, PostgreSQL and files. A small machine takes far longer than a second over
// each second of that, so a thread's share of a core is its CPU time for each second of play.
#include <numeric>

#include <fmt/format.h>
#include <unistd.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/control/host/control_threads.hpp>
#include <tactus/control/host/matches/checkpointer.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/control/support/worker_thread.hpp>
#include <tactus/games/arena/arena.hpp>

#include "cluster/rig.hpp"
#include "measurement.hpp"
#include "thread_times.hpp"
#include "ticket_rate.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int host_matches = 10'000;
constexpr int host_shards = 48;
constexpr int seconds_measured = 2;

constexpr double most_core_share = 0.5;
constexpr double least_tickets_per_second = 5000;

/// Replays one match's captures for each match, from a point of its own.
class ReplayedCaptures final : public CaptureSource {
public:
    ReplayedCaptures() {
        const std::array games{&game_type<arena::Arena>()};
        rig_.emplace(MatchPlan{
            .id = {1},
            .hosted = read_map_config(ConfigTable::load(TACTUS_MAPS_DIR "/arena.toml"), games),
            .endless = true,
            .keeps_journal = true,
            .is_recorded = true});
        for (int index = 0; index < Load::players; ++index) {
            rig_->join({.round_trip = 20ms + 180ms * index / Load::players});
        }
        MatchEntry entry({1});
        entry.describe(match());
        SeatIndex seats(nullptr);
        const auto capture_after = [&](Duration time, MatchCapture& capture) {
            rig_->run_for(time);
            capture.prepare(entry, Checkpoint::recovery);
            capture.take(match(), entry, rig_->now());
            std::vector<SeatRecord> unused;
            seats.update(entry, capture, rig_->now(), unused);
        };
        capture_after(0s, opening_);
        // The joining is left out, and then comes a whole link of the chain.
        for (int index = -5; index < link_seconds; ++index) {
            capture_after(1s, playing_[std::max(index, 0)]);
        }
    }

    Match& match() { return rig_->match(); }
    int shards() const override { return host_shards; }

    /// The copy is a shard's work on a real host. Here it counts against the checkpoint threads.
    void take(int /*shard*/, std::span<const Request> requests) override {
        for (const auto& [entry, capture] : requests) {
            *capture =
                second == 0 ? opening_ : playing_[(entry->id.value + second) % playing_.size()];
        }
    }

    int second = 0;

private:
    std::optional<Rig> rig_;
    MatchCapture opening_;
    std::array<MatchCapture, link_seconds> playing_;
};

void add_matches(MatchRegistry& registry, Match& model, const HostLease& self) {
    for (int index = 0; index < host_matches; ++index) {
        const MatchLock match = registry.add({mix(index + 1)});
        match->describe(model);
        match->unwritten_row = {match->id, "arena", "arena", self.id, self.zone};
        registry.assign_shard(*match, index % host_shards);
        registry.set_state(*match, HostedState::running);
    }
}

/// Gives the busiest thread's share.
double add_shares(const ThreadTimes& times, Figures& figures) {
    double busiest = 0;
    for (const std::string job : {"checkpoints", "recorder", "history"}) {
        std::vector<double> shares;
        for (const auto& [id, thread] : times) {
            if (thread.name == job) {
                shares.push_back(to_seconds(thread.cpu) / seconds_measured);
            }
        }
        fmt::print(stderr, "{}: {:.2f}\n", job, fmt::join(shares, " "));
        figures.add(job + "_threads", shares.size());
        figures.add(job + "_cores", std::reduce(shares.begin(), shares.end()));
        figures.add(job + "_busiest_share", std::ranges::max(shares));
        busiest = std::max(busiest, std::ranges::max(shares));
    }
    return busiest;
}

void measure_threads(Figures& figures) {
    const ControlThreads threads(host_shards);
    const HostLease self{.id = "203.0.113.7:7777/3fa2c1d0", .zone = "eu-west"};
    const WorkFolder folder;
    const TestPostgres postgres;
    const TestRedis redis_server;
    Redis redis(RedisUrl::parse(redis_server.url()), 60s);
    ReconnectCache cache(redis);
    HistoryStore history(postgres.url());
    WorldCopies copies(history, {});
    Supersessions supersessions;
    ControlCounters counters;
    HistoryWriter writer(history, {.flush_interval = 1h}, folder.path() / "spool", {},
                         threads.history);
    WorldCopier copier(copies, writer, supersessions, counters);
    Recorder recorder({}, folder.path(), self.id, threads.recordings);
    SeatIndex seats(&cache);
    MatchRegistry registry(host_shards);
    ReplayedCaptures captures;
    Checkpointer checkpointer(captures, registry, {cache, copier, writer, recorder, seats},
                              supersessions, counters, self, true, threads.checkpoints);
    add_matches(registry, captures.match(), self);

    std::deque<WorkerThread> lanes;
    for (int lane = 0; lane < threads.checkpoints; ++lane) {
        lanes.emplace_back("checkpoints");
    }
    ThreadTimes before;
    for (; captures.second <= seconds_measured; ++captures.second) {
        fmt::print(stderr, "second {} of {}\n", captures.second, seconds_measured);
        std::vector<std::future<void>> rounds;
        for (int round = 0; round < Checkpointer::shares * threads.checkpoints; ++round) {
            const int lane = round % threads.checkpoints;
            rounds.push_back(
                lanes[lane].post([&checkpointer, lane] { checkpointer.run_round(lane); }));
        }
        std::ranges::for_each(rounds, &std::future<void>::get);
        const bool is_written = writer.flush();
        // Listing waits for that match's recorder, and one shard's matches are on them all.
        for (const std::shared_ptr<MatchEntry>& entry : registry.live_on(0)) {
            recorder.list(entry->id);
        }
        if (!is_written || counters.checkpoint_failures > 0 || recorder.figures().failures > 0) {
            throw std::runtime_error("some history, checkpoint or recording was not stored");
        }
        before = captures.second == 0 ? read_thread_times(getpid()) : before;
    }
    figures.heading("Shares of one core, for each second of play");
    figures.add("matches", host_matches);
    figures.add("shards", host_shards);
    figures.add("rows_per_s", writer.figures().rows_written / seconds_measured);
    figures.add("busiest_thread_share", add_shares(read_thread_times(getpid(), before), figures));
    figures.add("busiest_thread_share_target", most_core_share);
}

int run_host(bool json) {
    Figures figures;
    measure_ticket_rate(figures);
    figures.add("tickets_per_s_target", least_tickets_per_second);
    measure_threads(figures);
    figures.print(json);
    return figures.number("busiest_thread_share") <= most_core_share &&
                   figures.number("tickets_per_s") >= least_tickets_per_second
               ? 0
               : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run_host);
}
