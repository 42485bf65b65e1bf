#include "realm.hpp"

namespace tactus::realm {

Input Realm::Bot::think(const Scene<Realm>& scene, Random& random) {
    input_.jump = false;
    input_.attack = false;
    const Entity<const Hero> self = scene.avatar<Hero>();
    if (!self) {
        return input_;
    }
    const Step now = scene.now();
    if (now >= next_turn_) {
        next_turn_ = scene.after(random.between(Fixed{1}, Fixed{3}));
        input_.walk = random.below(2) == 0 ? std::int8_t{-1} : std::int8_t{1};
    }
    const bool is_stuck = std::exchange(last_x_, self->position.x) == self->position.x;
    input_.jump = self->grounded && (is_stuck || random.below(200) == 0);

    if (now >= next_look_) {
        next_look_ = scene.after(0.45);
        choose_target(scene, *self);
        input_.attack = static_cast<bool>(input_.target);
    }
    if (self->belongings.gold > 0 && now >= next_banking_) {
        next_banking_ = scene.after(5);
        scene.send(Bank{});
    }
    if (now >= next_remark_) {
        if (next_remark_) {
            scene.send(Say{"Anyone for the boss?"});
        }
        next_remark_ = scene.after(random.between(5, 120));
    }
    return input_;
}

void Realm::Bot::choose_target(const Scene<Realm>& scene, const Hero& self) {
    input_.target = {};
    Fixed nearest = scene.rules().reach;
    for (const Entity<const Mob> mob : scene.all<Mob>()) {
        if (const Fixed distance = length(mob->position - self.position);
            mob->health > 0 && distance < nearest) {
            nearest = distance;
            input_.target = mob.id();
        }
    }
}

}  // namespace tactus::realm
