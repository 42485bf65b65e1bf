// The audit of one player: what their client saw and did, against what the server did.
#pragma once

#include <tactus/app/simulator/match_audit.hpp>

namespace tactus::detail {

class PlayerAudit final : public ClientObserver {
public:
    /// Adds the player to the rig, with a seat in its first match.
    PlayerAudit(AuditState& state, MatchAudit& match, const PlayerInfo& info, const Link& link,
                std::shared_ptr<MapCache> maps);

    // Recovery is timed from the end of the last fault, to the start of half a second in which the
    // player's inputs count and their view is current and right.
    void fault_began() { ++faults_; }
    void fault_ended();

    /// The player has left their match, for this seat in another.
    void travelled(MatchAudit& to, Seat seat);

    /// What their client shows will be undone, so it is not compared until they connect again.
    void leave_world();

    /// Where the server has them.
    MatchAudit& match() const { return *match_; }
    Seat seat() const { return seat_; }

    /// Both ends take them to be playing there.
    bool is_connected() const;

    // From the server's side.
    void connected();
    void input_arrived(Step step, Duration margin);
    void press_moved(Step from, Step to);
    void snapshot_sent() { was_sent_snapshot_ = true; }
    void before_step(const World& world);
    void server_shot(const Impact& impact) { server_shot_ = impact.entity; }
    void after_step(const World& world);
    void event_queued(Bytes encoded);
    void after_tick();

    bool is_settled() const;
    bool is_view_wrong() const { return view_wrong_; }
    Duration round_trip() const { return round_trip_; }
    const SimulationCounts::Shots& shots() const { return shots_; }

    void stop_counting() { settle_overdue_shots({max_step_number}); }

    /// Adds what is left over to the run's counts.
    void close();

private:
    /// An entity in one life: between two teleports.
    struct Life {
        EntityId id;
        std::uint8_t teleports = 0;

        static Life of(const World& world, EntityId id);
        bool goes_on(const World& world) const;
    };

    /// Which world the client is showing. Only the present one can be compared with the server's.
    enum class Showing : std::uint8_t { present, past, past_but_connected };

    struct Shot {
        Life shooter;
        Life target;  ///< None for a miss.
        bool both_alive = false;
    };

    struct Prediction {
        Life life;
        std::vector<double> motion;
    };

    void snapshot(const ReceivedWorld& received) override;
    void confirmed(const World& world) override;
    void note_comparison(Step step, bool is_wrong);
    void predicted(const World& world) override;
    void pressed() override;
    void shot(Step step, const Ray& ray) override;
    void reported_shot(Step step, EntityId target) override;
    void fire(Step step, const World& screen, EntityId target);
    void event_polled(const AnyEvent& event);
    void after_update();

    bool note_snapshot();
    const World& draw_targets() const;
    void note_riders() const;
    void check_prediction(const World& server);
    void settle_shot(const Shot* fired, std::optional<EntityId> struck);
    void settle_overdue_shots(Step before);
    bool has_kept_connection() const;
    Client& client() const { return player_->client(); }
    const Link& link() const { return state_.rig.network().link(index_); }
    Match& hosted() const { return match_->match(); }

    AuditState& state_;
    int index_;  ///< Among the rig's players.
    MatchAudit* match_;
    Seat seat_;
    Showing showing_ = Showing::present;
    bool is_travelling_ = false;
    Duration round_trip_;
    Rig::Player* player_;
    int connections_ = 0;

    PacketWindow inputs_;
    Duration last_margin_{};
    bool input_counted_ = false;      ///< In this tick.
    bool was_sent_snapshot_ = false;  ///< In the last tick.
    Duration view_age_{};
    bool view_wrong_ = false;
    bool has_new_snapshot_ = false;

    std::map<Step, Prediction> predictions_;
    std::map<Step, Shot> shots_in_flight_;
    /// Their step has run without their input, and the press may still come.
    std::map<Step, Shot> overdue_shots_;
    std::optional<World> screen_at_press_;  ///< Until the step that takes the press.
    Step newest_predicted_;
    std::optional<EntityId> server_shot_;
    SimulationCounts::Shots shots_;

    std::deque<std::vector<std::uint8_t>> events_in_flight_;
    std::int64_t events_sent_ = 0;
    std::size_t events_after_closing_ = 0;

    int faults_ = 0;
    std::optional<Instant> recovering_since_;
    std::optional<Instant> well_since_;
};

}  // namespace tactus::detail
