// A bot that robs the nearest stocked safe, and takes the loot to its van.
#include "game.hpp"

namespace heist {
namespace {

std::optional<Vec3> choose_goal(const Scene<Game>& scene, Entity<const Thief> self) {
    std::optional<Vec3> goal;
    const auto consider = [&](Vec3 place) {
        if (!goal || length(place - self->position) < length(*goal - self->position)) {
            goal = place;
        }
    };
    for (const Entity<const Safe> safe : scene.all<Safe>()) {
        if (safe->loot > 0 && self->kit.lockpicks > 0 && self->loot == 0) {
            consider(safe->position);
        }
    }
    for (const Entity<const Van> van : scene.all<Van>()) {
        if (van.team() == self.team() && self->loot > 0) {
            consider(van->position);
        }
    }
    return goal;
}

Vec3 next_stop(const Scene<Game>& scene, Vec3 here, Vec3 goal) {
    if (is_clear(scene.level(), here, goal)) {
        return goal;
    }
    // Waypoints mark the ends of the ramp, so the one nearest the goal's height is further on.
    std::optional<Vec3> best;
    for (const Marker& marker : scene.level().markers("waypoint")) {
        const Vec3 place = marker.position;
        if (is_clear(scene.level(), here, place) &&
            (!best || abs(place.y - goal.y) < abs(best->y - goal.y))) {
            best = place;
        }
    }
    return best.value_or(goal);
}

}  // namespace

Input Game::Bot::think(const Scene<Game>& scene, Random& /*random*/) {
    const auto self = scene.avatar<Thief>();
    const auto goal = self ? choose_goal(scene, self) : std::nullopt;
    if (!goal) {
        return {};
    }
    const Vec3 here = self->position;
    if (tactus3d::is_within(here, *goal, reach / 2)) {
        return {.use = true};
    }
    const Vec3 way = tactus3d::normalize(next_stop(scene, here, *goal) - here);
    return {.east = to_float(way.x), .north = to_float(way.z)};
}

}  // namespace heist
