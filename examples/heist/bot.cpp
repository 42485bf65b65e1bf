// A bot that robs the nearest stocked safe, and takes the loot to its van.
#include "game.hpp"

namespace heist {
namespace {

std::optional<Point> choose_goal(const Scene<Game>& scene, Entity<const Thief> self) {
    std::optional<Point> goal;
    const auto consider = [&](Point place) {
        if (!goal || distance(self->position, place) < distance(self->position, *goal)) {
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

Point next_stop(const Scene<Game>& scene, Point here, Point goal) {
    if (scene.assets().is_clear(here, goal)) {
        return goal;
    }
    // Waypoints mark the ends of the ramp, so the one nearest the goal's height is further on.
    std::optional<Point> best;
    for (const Marker& marker : scene.level().markers("waypoint")) {
        const Point place = to_point(marker.position);
        if (scene.assets().is_clear(here, place) &&
            (!best || std::abs(place.y - goal.y) < std::abs(best->y - goal.y))) {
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
    const Point here = self->position;
    if (distance(here, *goal) < reach / 2) {
        return {.use = true};
    }
    const Point stop = next_stop(scene, here, *goal);
    const float length = std::max(distance(here, stop), 0.01F);
    return {.east = (stop.x - here.x) / length, .north = (stop.z - here.z) / length};
}

}  // namespace heist
