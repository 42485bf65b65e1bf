// The round, and the order of a step.
#include "outpost.hpp"

namespace tactus::outpost {
namespace {

Team smaller_team(const Referee<Outpost>& referee) {
    int lead = 0;
    for (const Entity<const Soldier> soldier : referee.all<Soldier>()) {
        lead += soldier.team() == 1 ? 1 : -1;
    }
    return lead > 0 ? 2 : 1;
}

}  // namespace

std::optional<Problem> Outpost::load(const Level& level, const Rules& rules) {
    if (level.markers("west").empty() || level.markers("east").empty()) {
        return Problem{
            "outpost needs somewhere to put each team; add markers of types \"west\" and \"east\""};
    }
    if (level.markers("lift").size() != level.markers("lift_top").size()) {
        return Problem{
            "each marker of type \"lift\" needs one of type \"lift_top\", in the same order"};
    }
    if (rules.raiders > 0 && level.markers("camp").empty()) {
        return Problem{
            "raiders need a marker of type \"camp\"; add one, or set rules.raiders to 0"};
    }
    for (const Marker& marker : level.markers()) {
        if (!Box::around({}, {extent, extent, extent})
                 .overlaps({marker.position, marker.position})) {
            return Problem{"a \"" + marker.type +
                           "\" marker is over 1,024 m from the origin; move it closer"};
        }
    }
    return {};
}

void Outpost::start(const Referee<Outpost>& referee) {
    const Level& level = referee.level();
    referee.spawn(Round{});
    for (std::size_t index = 0; index < level.markers("truck").size(); ++index) {
        if (const Entity<Truck> truck =
                referee.spawn(Truck{.home = static_cast<std::uint16_t>(index)})) {
            park(referee, truck);
        }
    }
    for (std::size_t index = 0; index < level.markers("lift").size(); ++index) {
        const Marker& bottom = level.markers("lift")[index];
        referee.spawn(Lift{bottom.position, bottom.yaw, bottom.position.y,
                           level.markers("lift_top")[index].position.y});
    }
    for (int index = 0; index < referee.rules().raiders; ++index) {
        referee.spawn(
            Raider{.camp = static_cast<std::uint16_t>(index % level.markers("camp").size())});
    }
}

void Outpost::join(const Referee<Outpost>& referee, Seat seat, const PlayerInfo& info) {
    if (const Entity<Round> round = referee.only<Round>(); !round->started) {
        *round = {.started = true, .ends_at = referee.after(referee.rules().time_limit_s)};
    }
    referee.set_team(seat,
                     info.team >= 1 && info.team <= team_count ? info.team : smaller_team(referee));
    referee.spawn(seat, Score{.name = info.name.view()});
    respawn(referee, referee.spawn_avatar(seat, Soldier{}));
}

/// The soldier goes on where it is, unless the newcomer's ticket is for the other team.
void Outpost::seat_changed_hands(const Referee<Outpost>& referee, Seat seat,
                                 const PlayerInfo& info) {
    *referee.of<Score>(seat) = {.name = info.name.view()};
    if (info.team >= 1 && info.team <= team_count && info.team != referee.team_of(seat)) {
        get_out(referee, referee.avatar<Soldier>(seat));
        referee.set_team(seat, info.team);
        respawn(referee, referee.avatar<Soldier>(seat));
    }
}

/// Or a truck that they were driving would go with them.
void Outpost::leave(const Referee<Outpost>& referee, Seat seat) {
    get_out(referee, referee.avatar<Soldier>(seat));
}

void Outpost::simulate(const Play<Outpost>& play) {
    for (const Entity<Truck> truck : play.each<Truck>()) {
        drive(play, truck);
    }
    for (const Entity<Soldier> soldier : play.each<Soldier>()) {
        if (soldier->alive) {
            move_soldier(play, soldier);
        }
    }
    for (const Entity<Grenade> grenade : play.each<Grenade>()) {
        bounce(play, *grenade);
    }
}

void Outpost::decide(const Referee<Outpost>& referee) {
    settle_weapons(referee);
    run_vehicles(referee);
    run_raiders(referee);
    for (const Entity<Soldier> soldier : referee.each<Soldier>()) {
        if (!soldier->alive && referee.now() >= soldier->ready_at) {
            respawn(referee, soldier);
        } else if (soldier->alive && !soldier->rides &&
                   soldier->position.y < referee.level().bounds().min.y - 20) {
            hurt(referee, {}, soldier.id(), soldier->health);
        } else if (soldier->alive && referee.input(soldier.owner()).use) {
            use_truck(referee, soldier);
        }
    }
    const Entity<Round> round = referee.only<Round>();
    if (round->started && (referee.now() >= round->ends_at ||
                           std::ranges::max(round->points) >= referee.rules().score_limit)) {
        referee.finish();
        round->over = referee.finished();
    }
}

Outcome Outpost::outcome(const WorldReader<Outpost>& world) {
    Outcome outcome;
    for (const Entity<const Round> round : world.all<Round>()) {
        const auto [west, east] = outcome.points = round->points;
        outcome.winner = west == east ? 0 : west > east ? 1 : 2;
    }
    return outcome;
}

}  // namespace tactus::outpost
