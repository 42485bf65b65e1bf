// The rules.
#include "game.hpp"

#include <algorithm>
#include <utility>

namespace heist {
namespace {

constexpr float fall_speed = 8;

Team smaller_team(const Referee<Game>& referee) {
    int lead = 0;
    for (const Entity<const Thief> thief : referee.all<Thief>()) {
        lead += thief.team() == 1 ? 1 : -1;
    }
    return lead > 0 ? 2 : 1;
}

void crack(const Referee<Game>& referee, Entity<Thief> thief) {
    const bool is_trying = referee.input(thief.owner()).use && thief->kit.lockpicks > 0 &&
                           thief->loot < thief->kit.bag;
    for (const Entity<Safe> safe : referee.each<Safe>()) {
        if (!is_trying || safe->loot == 0 || distance(thief->position, safe->position) > reach ||
            !referee.assets().is_clear(thief->position, safe->position)) {
            continue;
        }
        if (referee.now() < thief->cracks_at) {
            return;
        }
        const int taken = std::min(safe->loot, thief->kit.bag - thief->loot);
        safe->loot -= taken;
        safe->restocks_at = referee.after(referee.rules().restock_s);
        thief->loot += taken;
        --thief->kit.lockpicks;
        break;
    }
    thief->cracks_at = referee.after(referee.rules().crack_s);
}

void bank(const Referee<Game>& referee, Entity<Thief> thief, Entity<Van> van) {
    if (thief->loot == 0 || van.team() != thief.team() ||
        distance(thief->position, van->position) > reach) {
        return;
    }
    const Banked banked{thief.team(), thief->loot, thief->kit.lockpicks};
    // The loot moves in the step that posts it, so a crash undoes both or neither.
    if (referee.post(banked, thief.owner())) {
        van->loot += std::exchange(thief->loot, 0);
        referee.emit(banked, To::team(thief.team()));
        if (van->loot >= referee.rules().winning_loot) {
            referee.finish();
        }
    }
}

}  // namespace

std::optional<Problem> Game::load(const Level& level, const Rules& /*rules*/, Building& building) {
    const auto file = level.file("mesh");
    if (file.empty()) {
        return Problem{"level.files.mesh must name an OBJ file that is not empty"};
    }
    std::vector<Triangle> triangles;
    if (const auto problem = read_obj({file.begin(), file.end()}, triangles)) {
        return Problem{"level.files.mesh: " + problem->text};
    }
    building.build(triangles);

    if (level.markers("van").size() != team_count || level.markers("safe").empty()) {
        return Problem{"level.markers needs two of type van, and at least one of type safe"};
    }
    for (const Marker& marker : level.markers()) {
        if (!building.ground_under(to_point(marker.position))) {
            return Problem{"level.markers: a " + marker.type + " has no ground under it"};
        }
    }
    return std::nullopt;
}

void Game::start(const Referee<Game>& referee) {
    Team team = 0;
    for (const Marker& marker : referee.level().markers("van")) {
        referee.set_team(referee.spawn(Van{to_point(marker.position)}).id(), ++team);
    }
    for (const Marker& marker : referee.level().markers("safe")) {
        referee.spawn(Safe{to_point(marker.position)});
    }
}

void Game::join(const Referee<Game>& referee, Seat seat, const PlayerInfo& info) {
    const Team team = info.team >= 1 && info.team <= team_count ? info.team : smaller_team(referee);
    const Marker& van = referee.level().markers("van")[team - 1];
    referee.set_team(seat, team);
    referee.spawn_avatar(seat, Thief{.position = to_point(van.position),
                                     .kit = referee.luggage_of(info).value_or(Kit{}),
                                     .cracks_at = referee.after(referee.rules().crack_s)});
}

void Game::simulate(const Play<Game>& play) {
    const float dt = to_float(play.dt());
    for (const Entity<Thief> thief : play.each<Thief>()) {
        const Input& input = play.input(thief.owner());
        // Not std::hypot, whose last bit may differ between a client's C library and the server's.
        const float tilt = std::sqrt(input.east * input.east + input.north * input.north);
        const float stride = play.rules().speed * dt / std::max(tilt, 1.0F);
        thief->position = play.assets().walk(thief->position, input.east * stride,
                                             input.north * stride, fall_speed * dt);
    }
}

void Game::decide(const Referee<Game>& referee) {
    if (referee.finished()) {
        return;  // The outcome is settled, and the outbox must agree with it.
    }
    for (const Entity<Safe> safe : referee.each<Safe>()) {
        if (referee.now() >= safe->restocks_at) {
            safe->loot = referee.rules().safe_loot;
        }
    }
    for (const Entity<Thief> thief : referee.each<Thief>()) {
        crack(referee, thief);
        for (const Entity<Van> van : referee.each<Van>()) {
            bank(referee, thief, van);
        }
    }
}

Haul Game::outcome(const WorldReader<Game>& world) {
    Haul haul;
    for (const Entity<const Van> van : world.all<Van>()) {
        haul.loot[van.team() - 1] = van->loot;
    }
    if (haul.loot[0] != haul.loot[1]) {
        haul.winner = haul.loot[0] > haul.loot[1] ? 1 : 2;
    }
    return haul;
}

}  // namespace heist
