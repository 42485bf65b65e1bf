// Watches both ends of simulated matches, and reports from its own comparison of the two.
#pragma once

#include <tactus/app/simulator/player_audit.hpp>

namespace tactus::detail {

class Auditor {
public:
    /// The rig must have no players yet, and must not advance once the auditor is gone. What
    /// each player may know is judged by `rules`, whatever the match is tuned to.
    Auditor(Rig& rig, const HostedMap& rules, bool checks_determinism = false);

    /// Adds a player to the rig, and watches them.
    void join(const PlayerInfo& info, const Link& link, std::shared_ptr<MapCache> maps = {});
    void set_length(Duration length) { state_.half_time = length / 2; }

    PlayerAudit& audit(int player) { return audits_[player]; }

    /// Watches another of the rig's matches.
    void watch(Match& match) { matches_.emplace_back(state_, match, match.plan().hosted); }

    /// The player who had the one seat has left it for the other.
    void travelled(const SeatGrant& from, const SeatGrant& to);

    /// A restored copy goes on in place of its original, which may be gone.
    void replaced(Match& copy, Checkpoint kind);

    /// Every match will go back to a checkpoint.
    void server_crashed();

    /// Ends the run. What is in flight still needs time: advance the rig until `is_settled`.
    void stop_counting();
    bool is_settled() const;

    /// For what the caller counts itself.
    SimulationCounts& counts() { return state_.counts; }

    Figures report();

private:
    void measure(const SimulatedNetwork::Packet& packet);
    MatchAudit& audit_of(MatchId id);
    void count_worlds();

    Rig& rig_;
    AuditState state_;
    std::deque<MatchAudit> matches_;  ///< The rig's first match is first.
    std::deque<PlayerAudit> audits_;  ///< By player.
};

}  // namespace tactus::detail
