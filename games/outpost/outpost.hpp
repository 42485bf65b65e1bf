// outpost: two teams and a host of raiders on a 2 km mesh level, with lifts, trucks and grenades.
#pragma once

#include "state.hpp"

namespace tactus::outpost {

struct Outpost {
    static constexpr std::string_view name = "outpost";
    static constexpr int version = 1;

    using Input = outpost::Input;
    using Rules = outpost::Rules;
    using Entities = Types<Soldier, Truck, Lift, Grenade, Raider, Score, Round>;
    using Events = Types<Hit, Death, Blast, Tracer>;
    using Outcome = outpost::Outcome;

    static std::optional<Problem> load(const Level& level, const Rules& rules);
    static void start(const Referee<Outpost>& referee);
    static void join(const Referee<Outpost>& referee, Seat seat, const PlayerInfo& info);
    static void seat_changed_hands(const Referee<Outpost>& referee, Seat seat,
                                   const PlayerInfo& info);
    static void leave(const Referee<Outpost>& referee, Seat seat);
    static void simulate(const Play<Outpost>& play);
    static void decide(const Referee<Outpost>& referee);
    static Outcome outcome(const WorldReader<Outpost>& world);

    /// By its seat it drives, rides in a truck, rides a lift or goes on foot. All but a driver
    /// shoot at what their own screen shows.
    class Bot {
    public:
        Input think(const Scene<Outpost>& scene, Random& random);

    private:
        Vec3 way_on_foot(const Scene<Outpost>& scene, const Entity<const Soldier>& self,
                         Random& random);
        std::optional<Vec3> way_to_truck(const Scene<Outpost>& scene, Vec3 here);
        Vec3 around_walls(const Scene<Outpost>& scene, Vec3 here, Vec3 way, Random& random);
        void drive(const Scene<Outpost>& scene, const Entity<const Truck>& truck);
        void choose_target(const Scene<Outpost>& scene, const Entity<const Soldier>& self,
                           Random& random);
        void shoot(const Scene<Outpost>& scene, const Entity<const Soldier>& self, Random& random);

        Input input_;
        Vec3 goal_;
        Vec3 detour_;
        Vec3 aim_offset_;
        EntityId target_;
        std::size_t next_stop_ = 0;
        Step new_goal_at_;
        Step detour_until_;
        Step looks_ahead_at_;
        Step new_target_at_;
        Step fires_at_;
        Step uses_at_;
        Step waiting_since_;
        Step backing_until_;
        Step moved_at_;
    };
};

// The parts of the rules, which call each other.

void move_soldier(const Play<Outpost>& play, const Entity<Soldier>& soldier);
void respawn(const Referee<Outpost>& referee, const Entity<Soldier>& soldier);

void drive(const Play<Outpost>& play, const Entity<Truck>& truck);
void use_truck(const Referee<Outpost>& referee, const Entity<Soldier>& soldier);
void get_out(const Referee<Outpost>& referee, const Entity<Soldier>& soldier);
void park(const Referee<Outpost>& referee, const Entity<Truck>& truck);
void run_vehicles(const Referee<Outpost>& referee);

void use_weapons(const Play<Outpost>& play, const Seen<Outpost>& seen,
                 const Entity<Soldier>& soldier);
void bounce(const Play<Outpost>& play, Grenade& grenade);
void settle_weapons(const Referee<Outpost>& referee);

/// The attacker is a soldier, a raider or nothing.
void hurt(const Referee<Outpost>& referee, EntityId attacker, EntityId victim, int damage);

void run_raiders(const Referee<Outpost>& referee);

}  // namespace tactus::outpost
