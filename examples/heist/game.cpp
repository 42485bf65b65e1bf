// The rules.
#include "game.hpp"

#include <algorithm>
#include <utility>

namespace heist {
namespace {

using tactus3d::is_within;

constexpr tactus3d::Character thief_shape{};
constexpr Fixed gravity = 20;
constexpr Fixed longest_drop = 100;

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
        if (!is_trying || safe->loot == 0 || !is_within(thief->position, safe->position, reach) ||
            !is_clear(referee.level(), thief->position, safe->position)) {
            continue;
        }
        thief->cracked += to_float(referee.dt()) / referee.rules().crack_s;
        if (thief->cracked < 1) {
            return;
        }
        const int taken = std::min(safe->loot, thief->kit.bag - thief->loot);
        safe->loot -= taken;
        safe->restocks_at = referee.after(referee.rules().restock_s);
        thief->loot += taken;
        --thief->kit.lockpicks;
        break;
    }
    thief->cracked = 0;
}

void bank(const Referee<Game>& referee, Entity<Thief> thief, Entity<Van> van) {
    if (thief->loot == 0 || van.team() != thief.team() ||
        !is_within(thief->position, van->position, reach)) {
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

std::optional<Problem> Game::load(const Level& level, const Rules& /*rules*/) {
    if (level.markers("van").size() != team_count || level.markers("safe").empty()) {
        return Problem{"level.markers needs two of type van, and at least one of type safe"};
    }
    for (const Marker& marker : level.markers()) {
        if (!level.raycast({marker.position + Vec3{0, 0.5, 0}, {0, -1, 0}, longest_drop})) {
            return Problem{"level.markers: a " + marker.type + " has no ground under it"};
        }
    }
    return std::nullopt;
}

void Game::start(const Referee<Game>& referee) {
    Team team = 0;
    for (const Marker& marker : referee.level().markers("van")) {
        referee.set_team(referee.spawn(Van{marker.position}).id(), ++team);
    }
    for (const Marker& marker : referee.level().markers("safe")) {
        referee.spawn(Safe{marker.position});
    }
}

void Game::join(const Referee<Game>& referee, Seat seat, const PlayerInfo& info) {
    const Team team = info.team >= 1 && info.team <= team_count ? info.team : smaller_team(referee);
    const Marker& van = referee.level().markers("van")[team - 1];
    referee.set_team(seat, team);
    referee.spawn_avatar(
        seat, Thief{.position = van.position, .kit = referee.luggage_of(info).value_or(Kit{})});
}

void Game::simulate(const Play<Game>& play) {
    for (const Entity<Thief> thief : play.each<Thief>()) {
        const Input& input = play.input(thief.owner());
        // Not std::hypot, whose last bit may differ between a client's C library and the server's.
        const float tilt = std::sqrt(input.east * input.east + input.north * input.north);
        const float speed = play.rules().speed / std::max(tilt, 1.0F);
        Vec3& velocity = thief->motion.velocity;
        velocity.x = Fixed::from_double(input.east * speed);
        velocity.z = Fixed::from_double(input.north * speed);
        velocity.y -= gravity * play.dt();
        play.level().walk(thief_shape, thief->position, thief->motion, play.dt());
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
