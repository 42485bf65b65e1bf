#include <tactus/app/profile/recorded_match.hpp>
#include <tactus/app/profile/recorded_steps.hpp>
#include <tactus/app/simulator/rig_profiler.hpp>
#include <tactus/core/assert.hpp>
#include <tactus/profile/prediction_check.hpp>

namespace tactus::detail {
namespace {

/// The client in one seat, for as long as the recording has a person connected there.
class RecordedPlayer final : private ClientObserver {
public:
    RecordedPlayer(Rig& rig, const RecordedStepWindow& steps, Seat seat)
        : rig_(rig), steps_(steps), seat_(seat) {}

    Client* client() const { return player_ != nullptr ? &player_->client() : nullptr; }

    void connect(const Link& link, std::shared_ptr<MapCache> maps) {
        const Ticket ticket = rig_.ticket_for({rig_.match().roster()[seat_].player.name});
        player_ = &rig_.start_client(ticket.to_text(), link, {{.maps = std::move(maps)}, this});
        player_->control = [this](Client& client) { give_input(client); };
        // A client that takes snapshots is checked here, with the views that were recorded.
        client()->set_profiling(is_input_only(rig_.match().plan().hosted.settings.sync.model));
        if (client()->profiler().log()) {
            clients_logs_.push_back(client()->profiler().log());
        }
    }

    void leave() {
        check_.reset();
        client()->leave(*player_, player_->local_time());
        // The rig keeps its players, so this one is left with nothing, and never runs again.
        player_->restart();
        std::exchange(player_, nullptr)->frozen_until = Instant::max();
    }

    void append_to(std::vector<SeatMisprediction>& rows) const {
        log_.append_to(rows, seat_);
        for (const std::shared_ptr<const MispredictionLog>& log : clients_logs_) {
            log->append_to(rows, seat_);
        }
    }

private:
    void give_input(Client& client) const {
        if (const StepInput* next =
                client.has_scene() ? steps_.at(client.input_step() + 1) : nullptr) {
            client.set_input(next->input(seat_));
        }
    }

    void snapshot(const ReceivedWorld& received) override {
        const auto fill = [&](StepInput& step_input) {
            if (const StepInput* recorded = steps_.at(step_input.step())) {
                std::memcpy(step_input.input(seat_), recorded->input(seat_),
                            rig_.match().map().game().input.layout().size());
                step_input.view(seat_) = recorded->view(seat_);
            }
        };
        if (received.steps().size() == 1 || !check_) {
            check_.emplace(received, seat_);
        } else if (steps_.at(received.latest().step()) != nullptr) {
            // The views name the snapshots of the first run, whose ticks fell on other steps.
            check_->check(fill, rig_.match().simulation().rewind_buffer(), std::array{&log_});
        }
    }

    Rig& rig_;
    const RecordedStepWindow& steps_;
    Seat seat_;
    Rig::Player* player_ = nullptr;
    std::optional<PredictionCheck> check_;
    MispredictionLog log_;
    std::vector<std::shared_ptr<const MispredictionLog>> clients_logs_;
};

MatchPlan plan_for(const World& first, const HostedMap& tuning) {
    // The map is the replayer's, which outlives the rig.
    const std::shared_ptr<const Map> map(std::shared_ptr<void>(), &first.map());
    return {
        .id = {1}, .hosted = {map, tuning.settings, tuning.fog}, .endless = first.header().endless};
}

class RecordedMatch final : private MatchObserver {
public:
    RecordedMatch(const Recording& recording, const HostedMap& tuning, Duration round_trip)
        : recording_(recording),
          link_{.round_trip = round_trip},
          steps_(recording, tuning.map->game()),
          start_(recording.unpack(recording.blocks().front())),
          rig_(plan_for(steps_.world_ahead(), tuning), &start_.checkpoint) {
        const HostedMap& hosted = rig_.match().plan().hosted;
        (*maps_)[hosted.download_hash()] = *Map::load(hosted.map->game(), hosted.download());
        for (int index = 0; index < hosted.map->seats(); ++index) {
            players_.emplace_back(rig_, steps_, seat_at(index));
        }
        rig_.match().observe(this);
    }

    NetcodeProfile run() {
        Match& match = rig_.match();
        const StepRate rate = match.map().rate();
        // Time for a client to connect before its seat is joined, and for its inputs to be early.
        const std::int64_t ahead =
            rate.step_at(4 * link_.round_trip + 100ms).number + max_sync_steps;
        const std::int64_t behind = rewind_seconds * rate.per_second;
        // One tick may run this many steps at once.
        const std::int64_t in_a_tick = rate.step_at(match.plan().hosted.settings.tick.max).number;
        RigProfiler profiler(rig_);
        profiler.watch(match);
        std::optional<Step> seen;
        while (match.world().step() < recording_.last_step() &&
               match.status() < Match::Status::ended) {
            if (const Step step = match.world().step(); std::exchange(seen, step) != step) {
                steps_.cover(step - behind, step + in_a_tick + ahead);
                follow_seats();
            }
            rig_.advance();
        }
        if (has_diverged_) {
            recording_.fail("ends differently when it is run twice; see --check-determinism");
        }
        std::vector<SeatMisprediction> rows;
        for (const RecordedPlayer& player : players_) {
            player.append_to(rows);
        }
        return profiler.describe(std::move(rows));
    }

private:
    /// The roster gives out seats in its own order, so all are kept reserved.
    void follow_seats() {
        const Roster& roster = rig_.match().roster();
        while (roster.taken() < roster.size()) {
            const std::string name = "\treserved " + std::to_string(reservations_++);
            rig_.ticket_for({std::string_view(name)});
        }
        for (int index = 0; index < roster.size(); ++index) {
            const auto is_played_in = [&](const World& world) {
                return world.seat(seat_at(index)).connected && !world.seat(seat_at(index)).is_bot;
            };
            const bool is_played =
                is_played_in(rig_.match().world()) || is_played_in(steps_.world_ahead());
            RecordedPlayer& player = players_[index];
            const Client* client = player.client();
            if (client != nullptr && (!is_played || client->state() == ClientState::closed)) {
                player.leave();
            } else if (client == nullptr && is_played) {
                player.connect(link_, maps_);
            }
        }
    }

    void before_step(StepInput& step_input) override {
        const StepInput* recorded = steps_.at(step_input.step());
        if (recorded == nullptr) {
            require(step_input.step() > recording_.last_step(),
                    "the recording is read ahead of its match");
            step_input.begin(step_input.step());
            return;
        }
        step_input = *recorded;
        // These are sent for their bytes alone, since the step already has them.
        for (std::size_t index = 0; index < recorded->commands().size(); ++index) {
            const StepInput::Command& command = recorded->commands()[index];
            if (Client* client = players_[command.seat.index].client()) {
                client->send_command(command.type, recorded->command_struct(index));
            }
        }
    }

    void after_step(const World& world) override {
        if (world.step() == recording_.last_step()) {
            has_diverged_ = world.hash() != steps_.world_ahead().hash();
        }
    }

    const Recording& recording_;
    Link link_;
    RecordedStepWindow steps_;
    Recording::Unpacked start_;
    std::shared_ptr<MapCache> maps_ = std::make_shared<MapCache>();
    Rig rig_;
    std::deque<RecordedPlayer> players_;  ///< By seat.
    int reservations_ = 0;
    bool has_diverged_ = false;
};

}  // namespace

NetcodeProfile profile_recording(const Recording& recording, const HostedMap& tuning,
                                 Duration round_trip) {
    return RecordedMatch(recording, tuning, round_trip).run();
}

}  // namespace tactus::detail
