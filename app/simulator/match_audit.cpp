#include <utility>

#include <tactus/app/simulator/player_audit.hpp>
#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/sim/schema/saved_layout.hpp>

namespace tactus::detail {

MatchAudit::MatchAudit(AuditState& state, Match& match, HostedMap rules)
    : state_(state), rules_(std::move(rules)), id_(match.plan().id), leaks_(rules_) {
    watch(match);
}

void MatchAudit::watch(Match& match) {
    match_ = &match;
    interval_ = match.scheduler().interval();
    if (state_.checks_determinism) {
        determinism_.emplace(match.simulation());
    }
    match.observe(this);
}

void MatchAudit::follow(Match& copy, Checkpoint kind) {
    close_determinism();
    if (kind == Checkpoint::recovery) {
        // Its steps will be played again, and differently.
        close_world();
        states_ = {};
        leaks_.emplace(rules_);
        riders_ = {};
    }
    watch(copy);
}

void MatchAudit::seat(Seat seat, PlayerAudit* player) {
    players_.resize(std::max<std::size_t>(players_.size(), seat.index + 1));
    players_[seat.index] = player;
}

void MatchAudit::each_player(FunctionRef<void(PlayerAudit&)> visit) const {
    for (PlayerAudit* player : players_) {
        if (player != nullptr) {
            visit(*player);
        }
    }
}

void MatchAudit::input_arrived(Seat seat, Step step, Duration margin) {
    player_in(seat)->input_arrived(step, margin);
}

void MatchAudit::press_moved(Seat seat, Step from, Step to) {
    if (PlayerAudit* player = player_in(seat)) {
        player->press_moved(from, to);
    }
}

void MatchAudit::before_step(StepInput& step_input) {
    if (determinism_) {
        determinism_->before_step(step_input);
    }
    each_player([&](PlayerAudit& player) { player.before_step(match_->world()); });
}

void MatchAudit::after_step(const World& world) {
    if (determinism_) {
        determinism_->after_step();
    }
    each_player([&](PlayerAudit& player) { player.after_step(world); });
    if (world.header().finished && state_.is_open && !state_.counts.is_finished) {
        state_.counts.is_finished = true;
        note_outcome();
    }
}

void MatchAudit::shot(const World&, Seat seat, const Impact& impact) {
    if (PlayerAudit* player = player_in(seat)) {
        player->server_shot(impact);
    }
}

void MatchAudit::event_queued(Seat seat, Bytes encoded) {
    if (PlayerAudit* player = player_in(seat)) {
        player->event_queued(encoded);
    }
}

void MatchAudit::connected(Seat seat) {
    player_in(seat)->connected();
}

void MatchAudit::captured(const World& world) {
    states_.record(world);
    if (world.map().game().has_attachments) {
        riders_.judge(states_, world);
    }
    leaks_->record(world, static_cast<int>(players_.size()));
    each_player([](PlayerAudit& player) { player.after_tick(); });
    if (state_.is_open) {
        SimulationCounts& counts = state_.counts;
        const Duration interval = match_->scheduler().interval();
        counts.tick_changes += std::exchange(interval_, interval) != interval ? 1 : 0;
        counts.shortest_tick = std::min(counts.shortest_tick, interval);
        counts.longest_tick = std::max(counts.longest_tick, interval);
    }
}

void MatchAudit::note_outcome() {
    const GameType& game = match_->map().game();
    state_.counts.outcome_map = match_->map().name();
    if (game.outcome.layout().leaves.empty()) {
        return;
    }
    const std::vector<std::uint8_t> encoded =
        written_by([&](ByteWriter& out) { game.write_outcome(match_->world(), out); });
    std::vector<std::uint8_t> outcome(game.outcome.layout().size());
    ByteReader in(encoded);
    game.outcome.decode(in, outcome.data());
    state_.counts.outcome = JsonShape(game.outcome.layout()).to_json(outcome.data());
}

void MatchAudit::close_world() {
    SimulationCounts& counts = state_.counts;
    counts.entities_leaked += leaks_->leaked();
    counts.riders_compared += riders_.compared();
    counts.rider_offset_m_max = std::max(counts.rider_offset_m_max, riders_.worst_offset_m());
}

void MatchAudit::close_determinism() {
    if (!determinism_) {
        return;
    }
    state_.steps_checked += determinism_->steps_checked();
    if (state_.nondeterminism.empty() && !determinism_->finding().empty()) {
        const bool is_first_match = id_ == state_.rig.match().plan().id;
        state_.nondeterminism = {(is_first_match ? "" : rules_.map->name() + ", ") +
                                 determinism_->finding()};
    }
}

void MatchAudit::close() {
    close_world();
    close_determinism();
}

}  // namespace tactus::detail
