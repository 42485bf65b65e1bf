#include "arena.hpp"

#include <algorithm>

namespace tactus::arena {
namespace {

constexpr Fixed terminal_speed = 60;
constexpr Vec3 pickup_reach{0.6, 0.6, 0.6};

/// As `clamp_length`, but it always rounds as arena's recordings have it.
Vec3 at_most(Vec3 vector, Fixed limit) {
    const auto square = [](Fixed value) { return value.raw() * value.raw(); };
    return square(vector.x) + square(vector.y) + square(vector.z) <= square(limit)
               ? vector
               : vector * (limit / length(vector));
}

void move(const Play<Arena>& play, Fixed dt, Player& player, const Input& input) {
    const Rules& rules = play.rules();
    const Vec3 ahead{sin(input.yaw), 0, cos(input.yaw)};
    const Vec3 right{ahead.z, 0, -ahead.x};
    const Vec3 wish = at_most(ahead * input.forward + right * input.right, 1) * rules.run_speed;
    const Vec3 running{player.velocity.x, 0, player.velocity.z};
    const Fixed grip = player.grounded ? rules.ground_acceleration : rules.air_acceleration;
    player.velocity += at_most(wish - running, grip * dt);

    if (input.jump && player.grounded) {
        player.velocity.y = rules.jump_speed;
    }
    player.velocity.y = std::max(player.velocity.y - rules.gravity * dt, -terminal_speed);

    const Movement movement = play.level().move(player.bounds(), player.velocity * dt);
    player.grounded = movement.landed;
    const auto go = [&](Fixed Vec3::* axis, bool blocked) {
        player.position.*axis =
            std::clamp<Fixed>(player.position.*axis + movement.travelled.*axis, -extent, extent);
        player.velocity.*axis = blocked ? Fixed{} : player.velocity.*axis;
    };
    go(&Vec3::x, movement.blocked[0]);
    go(&Vec3::y, movement.blocked[1]);
    go(&Vec3::z, movement.blocked[2]);
}

TACTUS_NOINLINE void fire(const Play<Arena>& play, const Entity<Player>& player) {
    if (player->ammo == 0 || play.now() < player->ready_at) {
        return;
    }
    --player->ammo;
    ++player->shots;
    player->fired = true;
    player->ready_at = play.after(play.rules().fire_interval_s);

    const Ray ray{player->eye(), direction(player->yaw, player->pitch), play.rules().weapon_range};
    const Impact impact = play.seen_by(player.owner()).raycast(ray);
    player->struck = impact.entity;
    player->struck_part = static_cast<Part>(impact.part);
    play.effect(Tracer{ray.origin, impact.point});
}

void respawn(const Referee<Arena>& referee, const Entity<Player>& player) {
    const std::span<const Marker> spawns = referee.level().markers("spawn");
    const Marker& spawn = spawns[referee.random().below(spawns.size())];
    *player = {.position = spawn.position,
               .yaw = spawn.yaw,
               .alive = true,
               .shots = player->shots,
               .health = static_cast<std::int16_t>(referee.rules().max_health),
               .ammo = static_cast<std::int16_t>(referee.rules().max_ammo),
               .ready_at = referee.now()};
    referee.teleport(player.id());
    referee.emit(Respawn{player.id()}, To::witnesses(player.id()));
    referee.record(Respawn{player.id()}, {.actor = player.owner(), .position = player->position});
}

TACTUS_NOINLINE void end_round(const Referee<Arena>& referee) {
    referee.finish();
    if (!referee.finished()) {
        return;
    }
    Entity<Score> best;
    for (const Entity<Score> score : referee.each<Score>()) {
        if (!referee.is_eliminated(score.owner()) && (!best || score->kills > best->kills)) {
            best = score;
        }
    }
    referee.only<Round>()->winner = best ? best.owner() : Seat{};
}

void end_round_if_one_is_left(const Referee<Arena>& referee) {
    int left = 0;
    for ([[maybe_unused]] const Entity<Player> survivor : referee.each<Player>()) {
        ++left;
    }
    if (left <= 1 && !referee.finished()) {
        end_round(referee);
    }
}

TACTUS_NOINLINE void respawn_or_eliminate(const Referee<Arena>& referee,
                                          const Entity<Player>& player) {
    const int lives = referee.rules().lives;
    if (lives == 0 || referee.of<Score>(player.owner())->deaths < lives) {
        respawn(referee, player);
        return;
    }
    referee.eliminate(player.owner());
    end_round_if_one_is_left(referee);
}

TACTUS_NOINLINE void kill(const Referee<Arena>& referee, const Entity<Player>& victim,
                          Seat killer) {
    victim->alive = false;
    victim->health = 0;
    victim->velocity = {};
    victim->ready_at = referee.after(referee.rules().respawn_s);
    const Death death{killer, victim.owner()};
    referee.emit(death);
    referee.record(death, {killer, victim.owner(), victim->position});
    if (referee.finished()) {
        return;
    }
    ++referee.of<Score>(victim.owner())->deaths;
    if (killer && ++referee.of<Score>(killer)->kills >= referee.rules().score_limit) {
        end_round(referee);
        if (referee.finished()) {
            referee.landmark(death);
        }
    }
}

/// Every shot of a step was aimed before any is settled, so two players can kill each other.
TACTUS_NOINLINE void settle_shot(const Referee<Arena>& referee, const Entity<Player>& shooter) {
    if (referee.rules().gunshot_radius > 0) {
        referee.emit(Gunshot{shooter->position}, To::earshot(referee.rules().gunshot_radius));
    }
    const Entity<Player> victim = referee.find<Player>(shooter->struck);
    shooter->fired = false;
    shooter->struck = {};
    if (!victim || !victim->alive) {
        return;
    }
    const Rules& rules = referee.rules();
    referee.signal_combat(1);
    const int damage = shooter->struck_part == head ? rules.head_damage : rules.body_damage;
    victim->health = static_cast<std::int16_t>(victim->health - damage);
    const Hit hit{shooter.id(), victim.id(), shooter->struck_part, damage};
    referee.emit(hit, To::seat(shooter.owner(), victim.owner()));
    referee.record(hit, {shooter.owner(), victim.owner(), victim->position});
    if (victim->health <= 0) {
        kill(referee, victim, shooter.owner());
    }
}

/// False if the player has no use for it.
bool resupply(const Rules& rules, Player& player, Supply supply) {
    const auto top_up = [](std::int16_t& stock, int amount, int most) {
        const bool needed = stock < most;
        stock = static_cast<std::int16_t>(std::min(stock + amount, most));
        return needed;
    };
    return supply == Supply::health ? top_up(player.health, rules.pickup_health, rules.max_health)
                                    : top_up(player.ammo, rules.pickup_ammo, rules.max_ammo);
}

TACTUS_NOINLINE void offer_pickups(const Referee<Arena>& referee, const Entity<Player>& player) {
    for (const Entity<Pickup> pickup : referee.each<Pickup>()) {
        if (pickup->available &&
            Box::around(pickup->position, pickup_reach).overlaps(player->bounds()) &&
            resupply(referee.rules(), *player, pickup->supply)) {
            pickup->available = false;
            pickup->back_at = referee.after(referee.rules().pickup_respawn_s);
            const PickedUp taken{player.id(), pickup.id()};
            referee.emit(taken, To::seat(player.owner()));
            referee.record(taken, {.actor = player.owner(), .position = pickup->position});
        }
    }
}

}  // namespace

std::optional<Problem> Arena::load(const Level& level, const Rules&, Assets& assets) {
    if (level.markers("spawn").empty()) {
        return Problem{"arena needs somewhere to put players; add a marker of type \"spawn\""};
    }
    for (const Marker& marker : level.markers()) {
        if (marker.type != "spawn" && marker.type != "health" && marker.type != "ammo") {
            return Problem{"arena has no marker of type \"" + marker.type +
                           "\"; use \"spawn\", \"health\" or \"ammo\""};
        }
        if (!Box::around({}, {extent, extent, extent})
                 .overlaps({marker.position, marker.position})) {
            return Problem{"a \"" + marker.type +
                           "\" marker is over 250 m from the origin, where "
                           "arena's players cannot go; move it closer"};
        }
    }
    for (const Marker& marker : level.markers()) {
        if (marker.type != "spawn") {
            assets.near_pickups.mark(marker.position, pickup_reach.x + half_width);
        }
    }
    for (const Marker& spawn : level.markers("spawn")) {
        const Box standing = Player{.position = spawn.position}.bounds();
        if (std::ranges::any_of(level.solids(),
                                [&](const Box& box) { return box.overlaps(standing); })) {
            return Problem{"the spawn at x = " + std::to_string(spawn.position.x.to_double()) +
                           ", z = " + std::to_string(spawn.position.z.to_double()) +
                           " is inside a solid; move it clear"};
        }
    }
    return {};
}

void Arena::start(const Referee<Arena>& referee) {
    referee.spawn(Round{});
    for (const Marker& marker : referee.level().markers("health")) {
        referee.spawn(Pickup{.position = marker.position, .supply = Supply::health});
    }
    for (const Marker& marker : referee.level().markers("ammo")) {
        referee.spawn(Pickup{.position = marker.position, .supply = Supply::ammo});
    }
}

void Arena::join(const Referee<Arena>& referee, Seat seat, const PlayerInfo& info) {
    if (const Entity<Round> round = referee.only<Round>(); round && !round->started) {
        *round = {.started = true, .ends_at = referee.after(referee.rules().time_limit_s)};
    }
    referee.spawn(seat, Score{.name = info.name.view()});
    respawn(referee, referee.spawn_avatar(seat, Player{}));
}

void Arena::leave(const Referee<Arena>& referee, Seat seat) {
    if (referee.rules().lives > 0 && !referee.is_eliminated(seat)) {
        referee.destroy(referee.avatar_of(seat));
        referee.destroy(referee.of<Score>(seat).id());
        end_round_if_one_is_left(referee);
    }
}

TACTUS_HOT void Arena::simulate(const Play<Arena>& play) {
    const Fixed dt = play.dt();
    for (const Entity<Player> player : play.each<Player>()) {
        if (!player->alive) {
            continue;
        }
        const Input& input = play.input(player.owner());
        player->yaw = input.yaw;
        player->pitch = input.pitch;
        if (input.fire) {
            fire(play, player);
        }
        move(play, dt, *player, input);
    }
}

TACTUS_HOT void Arena::decide(const Referee<Arena>& referee) {
    for (const Entity<Player> player : referee.each<Player>()) {
        if (player->fired) {
            settle_shot(referee, player);
        }
        if (player->alive && player->position.y <= -extent) {
            kill(referee, player, {});
        }
    }
    for (const Entity<Player> player : referee.each<Player>()) {
        if (!player->alive && referee.now() >= player->ready_at) {
            respawn_or_eliminate(referee, player);
        }
    }
    coast(referee);
}

/// Pickups come back and the clock runs, whether or not anyone is there.
void Arena::coast(const Referee<Arena>& referee) {
    for (const Entity<Pickup> pickup : referee.each<Pickup>()) {
        pickup->available = referee.now() >= pickup->back_at;
    }
    const Footprints& near_pickups = referee.assets().near_pickups;
    for (const Entity<Player> player : referee.each<Player>()) {
        if (near_pickups.covers(player->position) && player->alive) {
            offer_pickups(referee, player);
        }
    }
    if (const Entity<Round> round = referee.only<Round>();
        round && round->started && referee.now() >= round->ends_at && !referee.finished()) {
        end_round(referee);
    }
}

void Arena::command(const Referee<Arena>& referee, Seat seat, const Say& say) {
    // Faster talk is dropped, or one player could crowd out everyone else's.
    if (const Entity<Score> speaker = referee.of<Score>(seat);
        speaker && referee.now() >= speaker->may_speak_at) {
        speaker->may_speak_at = referee.after(0.5);
        referee.emit(Said{seat, say.text}, To::everyone().unless_behind());
    }
}

void Arena::instruct(const Referee<Arena>& referee, const SetTimeLeft& instruction) {
    if (const Entity<Round> round = referee.only<Round>()) {
        round->started = true;
        round->ends_at = referee.after(instruction.seconds);
    }
}

Outcome Arena::outcome(const WorldReader<Arena>& world) {
    Outcome outcome;
    for (const Entity<const Round> round : world.all<Round>()) {
        outcome.winner = round->winner;
    }
    auto& standings = outcome.standings;
    for (const Entity<const Score> score : world.all<Score>()) {
        const Standing standing{score.owner(), score->name, score->kills, score->deaths};
        Standing* place =
            std::ranges::upper_bound(standings, standing.kills, std::greater{}, &Standing::kills);
        if (standings.push_back(standing) || place != standings.end()) {
            std::shift_right(place, standings.end(), 1);
            *place = standing;
        }
    }
    return outcome;
}

}  // namespace tactus::arena
