#include "duel.hpp"

namespace tactus::duel {
namespace {

constexpr Fixed slide_friction = 18;
constexpr Fixed strike_height = 1.2;
constexpr Fixed interval_s = 2;

/// A guarded blow does this fraction of its damage.
constexpr int guard_divisor = 5;

Fixed half_stage(const Rules& rules) {
    return rules.stage_width / 2 - fighter_half_width;
}

const Move& move_of(const Rules& rules, Stance stance) {
    return stance == Stance::punching  ? rules.punch
           : stance == Stance::kicking ? rules.kick
                                       : rules.fireball;
}

void choose_stance(const Play<Duel>& play, const Entity<Fighter>& fighter, const Input& input) {
    if (!input.punch && !input.kick && !input.cast) {
        fighter->stance =
            input.guard && fighter->position.y == 0 ? Stance::guarding : Stance::ready;
        return;
    }
    fighter->stance = input.punch  ? Stance::punching
                      : input.kick ? Stance::kicking
                                   : Stance::casting;
    const Move& move = move_of(play.rules(), fighter->stance);
    fighter->lands_at = play.after(move.wind_up_s);
    fighter->free_at = play.after(move.wind_up_s + move.recovery_s);
    play.effect(Swing{fighter.owner()});
}

void move_fighter(const Play<Duel>& play, Fighter& fighter, const Input& input) {
    const Rules& rules = play.rules();
    const bool is_grounded = fighter.position.y == 0;
    const bool is_attacking =
        fighter.stance >= Stance::punching && fighter.stance <= Stance::casting;
    const bool may_walk = fighter.stance == Stance::ready || (is_attacking && !is_grounded);
    if (fighter.stance == Stance::ready && is_grounded && input.jump) {
        fighter.rising = rules.jump_speed;
    }
    const Fixed speed = fighter.sliding + (may_walk ? rules.walk_speed * input.walk : Fixed{});
    const Fixed braking = slide_friction * play.dt();
    fighter.sliding -= std::clamp(fighter.sliding, -braking, braking);
    fighter.position.x =
        std::clamp(fighter.position.x + speed * play.dt(), -half_stage(rules), half_stage(rules));
    fighter.position.y = std::max(fighter.position.y + fighter.rising * play.dt(), Fixed{});
    fighter.rising = fighter.position.y > 0 ? fighter.rising - rules.gravity * play.dt() : Fixed{};
}

/// A blow that is about to land. All of a step's are found first, so that two can trade.
struct Landing {
    Seat attacker;
    EntityId victim;
    const Move* move = nullptr;
    std::int8_t heading = 1;
};

using Landings = List<Landing, 2 * most_fighters * most_fighters>;

/// True if the box meets anyone.
bool find_victims(const Referee<Duel>& referee, const Box& box, Landing blow, Landings& landings) {
    const std::size_t before = landings.size();
    for (const Entity<Fighter> other : referee.each<Fighter>()) {
        if (other.owner() != blow.attacker && other->is_standing() &&
            other->bounds().overlaps(box)) {
            blow.victim = other.id();
            landings.push_back(blow);
        }
    }
    return landings.size() > before;
}

Landings find_landings(const Referee<Duel>& referee) {
    const Rules& rules = referee.rules();
    Landings landings;
    for (const Entity<Fighter> fighter : referee.each<Fighter>()) {
        const bool strikes =
            fighter->stance == Stance::punching || fighter->stance == Stance::kicking;
        if (strikes && referee.now() == fighter->lands_at) {
            const Move& move = move_of(rules, fighter->stance);
            const Vec3 middle{(fighter_half_width + move.reach / 2) * fighter->facing,
                              strike_height, 0};
            find_victims(referee, Box::around(fighter->position + middle, {move.reach / 2, 0.3, 1}),
                         {fighter.owner(), {}, &move, fighter->facing}, landings);
        }
    }
    for (const Entity<Fireball> ball : referee.each<Fireball>()) {
        const Fixed radius = rules.fireball.reach;
        if (find_victims(referee, Box::around(ball->position, {radius, radius, 1}),
                         {ball.owner(), {}, &rules.fireball, ball->heading}, landings)) {
            referee.destroy(ball.id());
        }
    }
    return landings;
}

void land(const Referee<Duel>& referee, const Landing& blow) {
    const Entity<Fighter> victim = referee.find<Fighter>(blow.victim);
    const bool is_guarded = victim->stance == Stance::guarding && victim->facing != blow.heading;
    const bool counts = referee.only<Bout>()->phase == Phase::fight;
    const int damage = counts ? blow.move->damage / (is_guarded ? guard_divisor : 1) : 0;
    victim->health = static_cast<std::int16_t>(std::max(victim->health - damage, 0));
    victim->sliding = blow.move->knockback * blow.heading / (is_guarded ? 2 : 1);
    if (victim->health == 0 || !is_guarded) {
        victim->stance = victim->health == 0 ? Stance::down : Stance::reeling;
        victim->free_at = referee.after(blow.move->stun_s);
    }
    const Struck struck{blow.attacker, victim.owner(), damage, is_guarded};
    referee.emit(struck);
    referee.record(struck, {blow.attacker, victim.owner(), victim->position});
}

/// Fighters turn to whoever is nearest, and cannot walk through each other.
void square_up(const Referee<Duel>& referee, const Entity<Fighter>& fighter) {
    Fixed nearest = referee.rules().stage_width;
    for (const Entity<Fighter> other : referee.each<Fighter>()) {
        if (other.id() == fighter.id() || !other->is_standing()) {
            continue;
        }
        const Fixed gap = other->position.x - fighter->position.x;
        const std::int8_t side = gap > 0 || (gap == 0 && other.owner() > fighter.owner()) ? 1 : -1;
        if (abs(gap) < nearest && fighter->stance <= Stance::guarding) {
            nearest = abs(gap);
            fighter->facing = side;
        }
        if (fighter->bounds().overlaps(other->bounds())) {
            const Fixed limit = half_stage(referee.rules());
            fighter->position.x =
                std::clamp(fighter->position.x - (2 * fighter_half_width - abs(gap)) / 2 * side,
                           -limit, limit);
        }
    }
}

void place(const Referee<Duel>& referee, const Entity<Fighter>& fighter) {
    // Seats 0 and 1 face each other in the middle, and the others stand behind them.
    const int index = fighter.owner().index % most_fighters;
    const std::int8_t facing = index % 2 == 0 ? 1 : -1;
    *fighter = {.position = {referee.rules().stage_width *
                                 (index < 2 ? Fixed{-0.15} : Fixed{-0.4}) * facing,
                             0, 0},
                .stance = Stance::ready,
                .facing = facing,
                .health = static_cast<std::int16_t>(referee.rules().max_health),
                .wins = fighter->wins,
                .name = fighter->name};
    referee.teleport(fighter.id());
}

void begin_round(const Referee<Duel>& referee, Bout& bout) {
    bout = {Phase::fight, bout.round + 1, referee.after(referee.rules().round_s)};
    for (const Entity<Fighter> fighter : referee.each<Fighter>()) {
        place(referee, fighter);
    }
    for (const Entity<Fireball> ball : referee.each<Fireball>()) {
        referee.destroy(ball.id());
    }
}

/// The healthiest wins. A tie is nobody's.
void end_round(const Referee<Duel>& referee, Bout& bout) {
    bout = {Phase::interval, bout.round, referee.after(interval_s)};
    int best = 0;
    for (const Entity<Fighter> fighter : referee.each<Fighter>()) {
        if (fighter->health >= best) {
            bout.winner = fighter->health > best ? fighter.owner() : Seat{};
            best = fighter->health;
        }
    }
    const RoundOver over{bout.round, bout.winner};
    referee.emit(over);
    referee.record(over, {.actor = bout.winner});
    referee.landmark(over);
    if (const Entity<Fighter> winner = referee.avatar<Fighter>(bout.winner);
        winner && ++winner->wins >= referee.rules().rounds_to_win) {
        referee.finish();
    }
}

void run_bout(const Referee<Duel>& referee, Bout& bout) {
    int present = 0;
    int standing = 0;
    for (const Entity<Fighter> fighter : referee.each<Fighter>()) {
        ++present;
        standing += fighter->is_standing() ? 1 : 0;
    }
    const bool is_due = referee.now() >= bout.phase_ends_at;
    if (bout.phase == Phase::fight && (standing <= 1 || is_due)) {
        end_round(referee, bout);
    } else if (bout.phase != Phase::fight && is_due && present >= 2) {
        begin_round(referee, bout);
    } else if (bout.phase == Phase::interval && is_due) {
        bout.phase = Phase::warm_up;
        for (const Entity<Fighter> fighter : referee.each<Fighter>()) {
            place(referee, fighter);
        }
    }
}

}  // namespace

void Duel::start(const Referee<Duel>& referee) {
    referee.spawn(Bout{});
}

void Duel::join(const Referee<Duel>& referee, Seat seat, const PlayerInfo& info) {
    place(referee, referee.spawn_avatar(seat, Fighter{.name = info.name.view()}));
    // Those who come together start together.
    if (const Entity<Bout> bout = referee.only<Bout>(); bout->phase == Phase::warm_up) {
        bout->phase_ends_at = referee.after(1);
    }
}

void Duel::command(const Referee<Duel>& referee, Seat seat, const Say& say) {
    if (const Entity<Fighter> speaker = referee.avatar<Fighter>(seat);
        speaker && referee.now() >= speaker->may_speak_at) {
        speaker->may_speak_at = referee.after(0.5);
        referee.emit(Said{seat, say.text}, To::everyone().unless_behind());
    }
}

void Duel::simulate(const Play<Duel>& play) {
    const Rules& rules = play.rules();
    for (const Entity<Fireball> ball : play.each<Fireball>()) {
        ball->position.x += rules.fireball_speed * ball->heading * play.dt();
        if (abs(ball->position.x) > rules.stage_width / 2) {
            play.destroy(ball.id());
        }
    }
    for (const Entity<Fighter> fighter : play.each<Fighter>()) {
        const Input& input = play.input(fighter.owner());
        if (fighter->is_standing() && play.now() >= fighter->free_at) {
            choose_stance(play, fighter, input);
        }
        move_fighter(play, *fighter, input);
        if (fighter->stance == Stance::casting && play.now() == fighter->lands_at) {
            const Vec3 hands{2 * fighter_half_width * fighter->facing, strike_height, 0};
            play.spawn(fighter.owner(), Fireball{fighter->position + hands, fighter->facing});
        }
    }
}

void Duel::decide(const Referee<Duel>& referee) {
    for (const Landing& blow : find_landings(referee)) {
        land(referee, blow);
    }
    for (const Entity<Fighter> fighter : referee.each<Fighter>()) {
        if (fighter->is_standing()) {
            square_up(referee, fighter);
        }
    }
    if (!referee.finished()) {
        run_bout(referee, *referee.only<Bout>());
    }
}

Outcome Duel::outcome(const WorldReader<Duel>& world) {
    Outcome outcome;
    int best = 0;
    for (const Entity<const Fighter> fighter : world.all<Fighter>()) {
        if (fighter.owner().index < most_fighters) {
            outcome.wins[fighter.owner().index] = fighter->wins;
        }
        if (fighter->wins >= best) {
            outcome.winner = fighter->wins > best ? fighter.owner() : Seat{};
            best = fighter->wins;
        }
    }
    return outcome;
}

}  // namespace tactus::duel
