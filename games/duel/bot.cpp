#include "duel.hpp"

namespace tactus::duel {
namespace {

Entity<const Fighter> nearest_rival(const Scene<Duel>& scene, const Entity<const Fighter>& self) {
    Entity<const Fighter> rival;
    const auto gap_to = [&](const Entity<const Fighter>& other) {
        return abs(other->position.x - self->position.x);
    };
    for (const Entity<const Fighter> other : scene.all<Fighter>()) {
        if (other.id() != self.id() && other->is_standing() &&
            (!rival || gap_to(other) < gap_to(rival))) {
            rival = other;
        }
    }
    return rival;
}

bool is_under_fire(const Scene<Duel>& scene, const Entity<const Fighter>& self) {
    for (const Entity<const Fireball> ball : scene.all<Fireball>()) {
        const Fixed to_go = (self->position.x - ball->position.x) * ball->heading;
        if (ball.owner() != self.owner() && to_go > 0 && to_go < 3) {
            return true;
        }
    }
    return false;
}

}  // namespace

Input Duel::Bot::think(const Scene<Duel>& scene, Random& random) {
    input_ = {.walk = input_.walk, .guard = input_.guard};
    if (scene.now() < next_decision_) {
        return input_;
    }
    next_decision_ = scene.after(random.between(Fixed{0.1}, Fixed{0.3}));
    const Entity<const Fighter> self = scene.avatar<Fighter>();
    const Entity<const Fighter> rival = self ? nearest_rival(scene, self) : self;
    if (!rival) {
        input_ = {.walk = static_cast<std::int8_t>(random.between(-1, 1))};
        return input_;
    }
    const Fixed gap = abs(rival->position.x - self->position.x) - 2 * fighter_half_width;
    const std::int8_t toward = rival->position.x > self->position.x ? 1 : -1;
    const bool is_threatened =
        rival->stance == Stance::kicking || rival->stance == Stance::punching;
    const int roll = random.below(10);
    if (is_under_fire(scene, self)) {
        input_ = {.walk = toward, .guard = roll < 3, .jump = roll >= 5};
    } else if (gap > scene.rules().kick.reach) {
        input_ = {.walk = toward, .jump = roll == 0, .cast = roll >= 8 && gap > 2};
    } else if (roll < (is_threatened ? 5 : 2)) {
        input_ = {.walk = static_cast<std::int8_t>(-toward), .guard = is_threatened};
    } else {
        const bool punches = roll < 7 && gap < scene.rules().punch.reach;
        input_ = {.walk = toward, .punch = punches, .kick = !punches};
    }
    return input_;
}

}  // namespace tactus::duel
