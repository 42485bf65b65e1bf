// The data of duel, a side-on fighting game: x runs across the stage, y is up, and z is always 0.
#pragma once

#include <tactus/game.hpp>

namespace tactus::duel {

inline constexpr Fixed fighter_half_width = 0.35;
inline constexpr Fixed fighter_height = 1.8;
inline constexpr int most_fighters = 4;

struct Input {
    std::int8_t walk = 0;  ///< -1 is left and 1 is right.
    bool guard = false;
    bool jump = false;
    bool punch = false;
    bool kick = false;
    bool cast = false;

    static void describe(Fields<Input>& fields) {
        fields.add("walk", &Input::walk).range(-1, 1);
        fields.add("guard", &Input::guard);
        fields.add("jump", &Input::jump).press();
        fields.add("punch", &Input::punch).press();
        fields.add("kick", &Input::kick).press();
        fields.add("cast", &Input::cast).press();
    }
};

/// An attack. It lands at one instant, between its two times.
struct Move {
    Fixed wind_up_s;
    Fixed recovery_s;
    Fixed reach;  ///< Past the fighter's body.
    int damage = 0;
    Fixed stun_s;
    Fixed knockback;  ///< Metres a second.

    static void describe(Fields<Move>& fields) {
        fields.add("wind_up_s", &Move::wind_up_s).range(0.05, 5);
        fields.add("recovery_s", &Move::recovery_s).range(0.05, 5);
        fields.add("reach", &Move::reach).range(0, 5);
        fields.add("damage", &Move::damage).range(0, 1000);
        fields.add("stun_s", &Move::stun_s).range(0, 5);
        fields.add("knockback", &Move::knockback).range(0, 30);
    }
};

/// The keys of a map's [rules] table. Distances are in metres and times in seconds.
struct Rules {
    Fixed stage_width = 14;
    Fixed walk_speed = 4;
    Fixed jump_speed = 11;
    Fixed gravity = 30;
    int max_health = 100;
    Move punch{0.08, 0.15, 0.7, 6, 0.22, 2};
    Move kick{0.2, 0.3, 1.1, 13, 0.35, 6};
    Move fireball{0.3, 0.45, 0.25, 9, 0.3, 3};  ///< Its reach is its radius.
    Fixed fireball_speed = 8;
    Fixed round_s = 60;
    int rounds_to_win = 2;

    static void describe(Fields<Rules>& fields) {
        fields.add("stage_width", &Rules::stage_width).range(6, 60);
        fields.add("walk_speed", &Rules::walk_speed).range(0, 20);
        fields.add("jump_speed", &Rules::jump_speed).range(0, 20);
        fields.add("gravity", &Rules::gravity).range(10, 200);
        fields.add("max_health", &Rules::max_health).range(1, 1000);
        fields.add("punch", &Rules::punch);
        fields.add("kick", &Rules::kick);
        fields.add("fireball", &Rules::fireball);
        fields.add("fireball_speed", &Rules::fireball_speed).range(1, 30);
        fields.add("round_s", &Rules::round_s).range(5, 3600);
        fields.add("rounds_to_win", &Rules::rounds_to_win).range(1, 99);
    }
};

enum class Stance : std::uint8_t { ready, guarding, punching, kicking, casting, reeling, down };

struct Fighter {
    static constexpr EntityKind kind{
        .name = "fighter", .per_seat = 1, .predicted = Predicted::by_owner};

    Vec3 position;  ///< Of the feet.
    Stance stance = Stance::down;
    std::int8_t facing = 1;
    std::int16_t health = 0;
    int wins = 0;
    Text<16> name;
    Fixed rising;   ///< Metres a second, as is the next.
    Fixed sliding;  ///< From a blow.
    Step lands_at;  ///< The attack in hand.
    Step free_at;   ///< From an attack or a blow.
    Step may_speak_at;

    static void describe(Fields<Fighter>& fields) {
        fields.add("position", &Fighter::position)
            .range(-32, 32)
            .precision(0.01)
            .blended()
            .locates();
        fields.add("stance", &Fighter::stance).range(0, 6);
        fields.add("facing", &Fighter::facing).range(-1, 1);
        fields.add("health", &Fighter::health).range(0, 1000);
        fields.add("wins", &Fighter::wins);
        fields.add("name", &Fighter::name);
        fields.add("rising", &Fighter::rising).audience(Audience::owner);
        fields.add("sliding", &Fighter::sliding).audience(Audience::owner);
        fields.add("lands_at", &Fighter::lands_at);
        fields.add("free_at", &Fighter::free_at);
        fields.add("may_speak_at", &Fighter::may_speak_at).audience(Audience::server);
    }

    bool is_standing() const { return stance != Stance::down; }
    Box bounds() const { return Box::standing_at(position, fighter_half_width, fighter_height); }
};

struct Fireball {
    static constexpr EntityKind kind{
        .name = "fireball", .per_seat = 1, .predicted = Predicted::by_owner};

    Vec3 position;
    std::int8_t heading = 1;

    static void describe(Fields<Fireball>& fields) {
        fields.add("position", &Fireball::position)
            .range(-32, 32)
            .precision(0.01)
            .blended()
            .locates();
        fields.add("heading", &Fireball::heading).range(-1, 1);
    }
};

enum class Phase : std::uint8_t { warm_up, fight, interval };

struct Bout {
    static constexpr EntityKind kind{.name = "bout", .capacity = 1};

    Phase phase = Phase::warm_up;
    int round = 0;
    Step phase_ends_at;
    Seat winner;  ///< Of the last round. Nobody after a draw.

    static void describe(Fields<Bout>& fields) {
        fields.add("phase", &Bout::phase).range(0, 2);
        fields.add("round", &Bout::round);
        fields.add("phase_ends_at", &Bout::phase_ends_at);
        fields.add("winner", &Bout::winner);
    }
};

struct Struck {
    static constexpr std::string_view name = "hit";

    Seat attacker;
    Seat victim;
    int damage = 0;
    bool was_guarded = false;

    static void describe(Fields<Struck>& fields) {
        fields.add("attacker", &Struck::attacker);
        fields.add("victim", &Struck::victim);
        fields.add("damage", &Struck::damage).range(0, 1000);
        fields.add("was_guarded", &Struck::was_guarded);
    }
};

/// Also a landmark.
struct RoundOver {
    static constexpr std::string_view name = "round_over";

    int round = 0;
    Seat winner;

    static void describe(Fields<RoundOver>& fields) {
        fields.add("round", &RoundOver::round);
        fields.add("winner", &RoundOver::winner);
    }
};

struct Say {
    static constexpr std::string_view name = "say";
    Text<64> text;

    static void describe(Fields<Say>& fields) { fields.add("text", &Say::text); }
};

struct Said {
    static constexpr std::string_view name = "said";
    Seat speaker;
    Text<64> text;

    static void describe(Fields<Said>& fields) {
        fields.add("speaker", &Said::speaker);
        fields.add("text", &Said::text);
    }
};

/// An effect: the sound of an attack beginning.
struct Swing {
    static constexpr std::string_view name = "swing";

    Seat attacker;

    static void describe(Fields<Swing>& fields) { fields.add("attacker", &Swing::attacker); }
};

/// The match's result.
struct Outcome {
    Seat winner;
    std::array<int, most_fighters> wins{};  ///< By seat.

    static void describe(Fields<Outcome>& fields) {
        fields.add("winner", &Outcome::winner);
        fields.add("wins", &Outcome::wins);
    }
};

}  // namespace tactus::duel
