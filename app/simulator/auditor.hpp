// Watches both ends of a simulated match, and reports from its own comparison of the two.
#pragma once

#include <tactus/app/simulator/determinism_check.hpp>
#include <tactus/app/simulator/player_audit.hpp>

namespace tactus::detail {

class Auditor final : private MatchObserver {
public:
    /// The rig must have no players yet, and must not advance once the auditor is gone. What
    /// each player may know is judged by `rules`, whatever the match is tuned to.
    Auditor(Rig& rig, const HostedMap& rules, bool checks_determinism = false);

    /// Adds a player to the rig, and watches them.
    void join(const PlayerInfo& info, const Link& link, std::shared_ptr<MapCache> maps = {});
    void set_length(Duration length) { state_.half_time = length / 2; }

    PlayerAudit& audit(int player) { return audits_[player]; }

    /// Ends the run. What is in flight still needs time: advance the rig until `is_settled`.
    void stop_counting();
    bool is_settled() const;

    Figures report();

private:
    void measure(const SimulatedNetwork::Packet& packet);

    void input_arrived(Seat seat, Step step, Duration margin) override;
    void press_moved(Seat seat, Step from, Step to) override;
    void before_step(StepInput& step_input) override;
    void after_step(const World& world) override;
    void shot(const World& world, Seat seat, const Impact& impact) override;
    void event_queued(Seat seat, Bytes encoded) override;
    void captured(const World& world) override;
    void relevant(Seat seat, std::span<const SlotSet> entities) override {
        state_.server_states.record_relevant(seat, entities);
    }
    void connected(Seat seat) override;

    Rig& rig_;
    AuditState state_;
    Duration interval_;
    std::optional<DeterminismCheck> determinism_;
    std::deque<PlayerAudit> audits_;  ///< By player, which is by seat.
};

}  // namespace tactus::detail
