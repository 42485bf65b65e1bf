// The server's side of one match's audit. It passes what the match does to its players' audits, and
// follows the match through moves and recoveries.
#pragma once

#include <tactus/app/simulator/determinism_check.hpp>
#include <tactus/app/simulator/leak_audit.hpp>
#include <tactus/app/simulator/rider_audit.hpp>
#include <tactus/app/simulator/rig.hpp>
#include <tactus/app/simulator/server_states.hpp>
#include <tactus/app/simulator/simulation_counts.hpp>

namespace tactus::detail {

class PlayerAudit;

/// What all the audits of a run share.
struct AuditState {
    Rig& rig;
    bool checks_determinism = false;
    std::int64_t steps_checked = 0;
    Figures::Texts nondeterminism{};  ///< The first finding, if any.
    SimulationCounts counts{};
    bool is_open = true;
    Duration half_time{};

    /// Whether samples count toward shares and means now.
    bool is_measuring() const { return is_open && rig.elapsed() >= 3s; }
    bool is_in_second_half() const { return is_open && rig.elapsed() >= half_time; }
};

class MatchAudit final : private MatchObserver {
public:
    /// What each player may know is judged by `rules`, whatever the match is tuned to.
    MatchAudit(AuditState& state, Match& match, HostedMap rules);
    MatchAudit(const MatchAudit&) = delete;

    MatchId id() const { return id_; }
    Match& match() const { return *match_; }

    /// A restored copy goes on in place of the match.
    void follow(Match& copy, Checkpoint kind);

    /// Null for a seat that no client of the rig has.
    void seat(Seat seat, PlayerAudit* player);
    PlayerAudit* player_in(Seat seat) const {
        return seat.index < players_.size() ? players_[seat.index] : nullptr;
    }

    const ServerStates& states() const { return states_; }
    LeakAudit& leaks() { return *leaks_; }
    RiderAudit& riders() { return riders_; }

    /// Puts into the run's counts what the outcome is, or would be if the match were ended now.
    void note_outcome();

    /// Adds what it has found to the run's counts.
    void close();

private:
    void watch(Match& match);
    void close_world();
    void close_determinism();
    void each_player(FunctionRef<void(PlayerAudit&)> visit) const;

    void input_arrived(Seat seat, Step step, Duration margin) override;
    void press_moved(Seat seat, Step from, Step to) override;
    void before_step(StepInput& step_input) override;
    void after_step(const World& world) override;
    void shot(const World& world, Seat seat, const Impact& impact) override;
    void event_queued(Seat seat, Bytes encoded) override;
    void captured(const World& world) override;
    void relevant(Seat seat, std::span<const SlotSet> entities) override {
        states_.record_relevant(seat, entities);
    }
    void connected(Seat seat) override;

    AuditState& state_;
    HostedMap rules_;
    MatchId id_;
    Match* match_ = nullptr;
    Duration interval_{};
    std::vector<PlayerAudit*> players_;  ///< By seat, up to the last that a player has had.
    ServerStates states_;
    std::optional<LeakAudit> leaks_;
    RiderAudit riders_;
    std::optional<DeterminismCheck> determinism_;
};

}  // namespace tactus::detail
