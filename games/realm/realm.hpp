// realm: a persistent 2D world of up to 1,000 heroes, with mobs, a boss, loot, chat, signs and
// portals. It is the example of interest, zones, predicted hits, edits and travel.
#pragma once

#include "state.hpp"

namespace tactus::realm {

/// The heroes by where they are along the map, so that a mob need not look at them all.
class HeroIndex {
public:
    void fit(const Level& level, int seats);
    void clear();
    void add(const Entity<Hero>& hero);

    /// The nearest within `radius`, or none.
    EntityId nearest(Vec3 place, Fixed radius) const;

private:
    struct Entry {
        EntityId id;
        Vec3 position;
        int next = -1;
    };

    int strip_of(Fixed x) const;

    Fixed west_;
    std::vector<int> first_in_strip_;
    std::vector<Entry> entries_;
};

struct Realm {
    static constexpr std::string_view name = "realm";
    static constexpr int version = 1;

    using Input = realm::Input;
    using Rules = realm::Rules;
    using Entities = Types<Hero, Mob, Loot, Sign>;
    using Events = Types<Said, Slain, Fell, Blow, Banked, Meteor>;
    using Commands = Types<Say, Bank>;
    using Outbox = Types<Banked>;
    using Instructions = Types<Grant>;
    using Luggage = Belongings;
    using Scratch = HeroIndex;

    struct Assets {
        std::vector<Vec3> spawns;
    };

    static std::optional<Problem> load(const Level& level, const Rules& rules, Assets& assets);
    static void start(const Referee<Realm>& referee);
    static void restore(const Play<Realm>& play);
    static void join(const Referee<Realm>& referee, Seat seat, const PlayerInfo& info);
    static void leave(const Referee<Realm>& referee, Seat seat);
    static void turned_back(const Referee<Realm>& referee, Seat seat);
    static void command(const Referee<Realm>& referee, Seat seat, const Say& say);
    static void command(const Referee<Realm>& referee, Seat seat, const Bank& bank);
    static void instruct(const Referee<Realm>& referee, const Grant& grant);
    static bool may_edit(const Referee<Realm>& referee, Seat seat, EntityId id);
    static void settle(const Referee<Realm>& referee, Seat seat, const Entity<Sign>& sign,
                       const Sign& proposed);
    static void simulate(const Play<Realm>& play);
    static void decide(const Referee<Realm>& referee);
    static void coast(const Referee<Realm>& referee);
    static void fate(const Referee<Realm>& referee, Random random);

    /// Wanders, jumps what is in its way, fights what it meets, chats and banks. It takes no
    /// portals.
    class Bot {
    public:
        Input think(const Scene<Realm>& scene, Random& random);

    private:
        void choose_target(const Scene<Realm>& scene, const Hero& self);

        Input input_;
        Fixed last_x_;
        Step next_turn_;
        Step next_look_;
        std::optional<Step> next_remark_;
        Step next_banking_;
    };
};

// The rules of each kind, which realm.cpp puts together.

/// Moves a body along and under gravity for some steps.
Movement walk_and_fall(const Play<Realm>& play, const Box& bounds, Fixed speed, int steps,
                       Vec3& position, Fixed& rising);
bool has_fallen_off(const Play<Realm>& play, Vec3 position);

void play_hero(const Play<Realm>& play, const Entity<Hero>& hero);
void judge_hero(const Referee<Realm>& referee, const Entity<Hero>& hero);
void place_hero(const Referee<Realm>& referee, const Entity<Hero>& hero);

void run_mob(const Referee<Realm>& referee, const Entity<Mob>& mob);
void slay_mob(const Referee<Realm>& referee, const Entity<Mob>& mob, Seat slayer);

/// If it is dead and its time has come.
void revive_mob(const Referee<Realm>& referee, const Entity<Mob>& mob);

}  // namespace tactus::realm
