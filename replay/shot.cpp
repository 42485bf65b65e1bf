#include <tactus/replay/shot.hpp>

namespace tactus::detail {
namespace {

/// Twice across the largest level.
constexpr int unlimited_range = 2 * max_level_extent;

Point unit(Point vector) {
    return vector * (1 / std::max(length(vector), 1e-9));
}

Point cross(Point a, Point b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// From the nearest point of the shape.
Point offset_from(const Hitboxes::Shape& shape, Point place) {
    const Point low = Point::of(shape.bounds.min);
    const Point high = Point::of(shape.bounds.max);
    if (shape.is_sphere) {
        const Point outward = place - (low + high) * 0.5;
        return unit(outward) * std::max(length(outward) - (high.x - low.x) / 2, 0.0);
    }
    const auto outside = [](double value, double min, double max) {
        return value - std::min(std::max(value, min), max);
    };
    return {outside(place.x, low.x, high.x), outside(place.y, low.y, high.y),
            outside(place.z, low.z, high.z)};
}

/// The distance to a convex shape has one minimum along a line.
Approach nearest_pass(const Sight& sight, const Hitboxes::Shape& shape) {
    const auto offset_at = [&](double along) {
        return offset_from(shape, sight.eye + sight.ahead * along);
    };
    double near = 0;
    double far = unlimited_range;
    while (far - near > 1e-4) {
        const double third = (far - near) / 3;
        if (length(offset_at(near + third)) <= length(offset_at(far - third))) {
            far -= third;
        } else {
            near += third;
        }
    }
    return {false, shape.part, near, offset_at(near)};
}

View earlier_by(View view, int steps) {
    return {view.from - steps, view.to - steps, view.fraction};
}

std::optional<Shot::Body> body_at(const Replayer& replayer, const Shot& shot, int slot) {
    const World& world = replayer.world();
    const Kind& kind = *world.map().pool_of_slot(slot).kind;
    alignas(EntityHeader) std::array<std::uint8_t, max_entity_bytes> stored;
    bool is_gone = false;
    const auto hitboxes_in = [&](const View& view) {
        if (is_seen_in_the_present(kind)) {
            return world.is_alive(slot) ? kind.hitboxes(world.stored(slot)) : Hitboxes{};
        }
        kind.set_to_defaults(stored.data());
        if (!replayer.simulation().rewind_buffer().sample(slot, view, stored.data())) {
            return Hitboxes{};
        }
        const auto then = load<EntityHeader>(stored.data());
        const EntityHeader& now = world.header_of(slot);
        is_gone = !world.is_alive(slot) || now.generation != then.generation ||
                  now.teleports != then.teleports;
        return kind.hitboxes(stored.data());
    };
    Shot::Body body{kind.layout().name, slot, replayer.name_at(world.header_of(slot).owner)};
    body.present = hitboxes_in(View::of(shot.step - 1));
    body.claimed = hitboxes_in(earlier_by(shot.view, shot.view.clamped_steps));
    body.judged = hitboxes_in(shot.view);
    body.is_gone = is_gone;
    const bool is_own = !is_gone && world.header_of(slot).owner == shot.seat;
    return is_own || (body.judged.empty() && body.claimed.empty()) ? std::nullopt
                                                                   : std::optional(body);
}

/// The first body that the ray hits in those hitboxes, or else the nearest to the crosshair.
void find_target(Shot& shot, Hitboxes Shot::Body::* hitboxes) {
    const auto rank = [](const Approach& approach) {
        return std::pair(!approach.hits,
                         approach.hits ? approach.along : length(approach.offset) / approach.along);
    };
    shot.target.reset();
    for (std::size_t index = 0; index < shot.bodies.size(); ++index) {
        const std::optional<Approach> approach =
            Approach::of(shot.ray, shot.bodies[index].*hitboxes);
        // What it passes behind a wall is not what it was aimed at.
        const bool is_in_sight =
            approach &&
            (approach->hits || (approach->along > 0 && approach->along < shot.clear_distance + 1));
        if (is_in_sight && (!shot.target || rank(*approach) < rank(shot.approach))) {
            shot.target = index;
            shot.approach = *approach;
        }
    }
}

Shot::Verdict judge(Shot& shot) {
    using enum Shot::Verdict;
    const auto is_on_target = [&] { return shot.target && shot.approach.hits; };
    const auto is_clear = [&] { return shot.approach.along < shot.clear_distance; };
    if (!shot.impact.entity && shot.view.clamped_steps > 0) {
        find_target(shot, &Shot::Body::claimed);
        if (shot.view.rejected || (is_on_target() && is_clear())) {
            return shot.view.rejected ? rejected : clamped;
        }
    }
    find_target(shot, &Shot::Body::judged);
    if (shot.impact.entity || !is_on_target()) {
        return shot.impact.entity ? hit : missed;
    }
    if (is_clear()) {
        return target_gone;
    }
    return shot.clear_distance < shot.ray.range.to_double() ? blocked : out_of_range;
}

}  // namespace

Sight::Sight(const Ray& ray) : eye(Point::of(ray.origin)), ahead(unit(Point::of(ray.direction))) {
    const Point level = cross({0, 1, 0}, ahead);
    right = length(level) > 1e-6 ? unit(level) : Point{1, 0, 0};
    up = cross(ahead, right);
}

std::optional<Approach> Approach::of(const Ray& ray, const Hitboxes& hitboxes) {
    Impact impact{.distance = unlimited_range};
    if (hit_test({ray.origin, ray.direction, unlimited_range}, hitboxes, impact)) {
        return Approach{true, impact.part, impact.distance.to_double()};
    }
    std::optional<Approach> nearest;
    for (const Hitboxes::Shape& shape : hitboxes) {
        if (const Approach pass = nearest_pass(Sight(ray), shape);
            !nearest || length(pass.offset) < length(nearest->offset)) {
            nearest = pass;
        }
    }
    return nearest;
}

Shot Shot::examine(const Replayer& replayer, Seat seat, const Ray& ray, const Impact& impact) {
    const Map& map = replayer.world().map();
    const Step step = replayer.world().step();
    Shot shot{
        .rate = map.rate(),
        .step = step,
        .seat = seat,
        .player = replayer.name_at(seat),
        .view = seat.index < map.seats() ? replayer.step_input().view(seat) : View::of(step - 1),
        .ray = ray,
        .impact = impact,
        .clear_distance = map.level().clear_distance(ray).to_double()};
    for (const Pool& pool : map.pools()) {
        for (int index = 0; pool.kind->has_hitboxes() && index < pool.capacity; ++index) {
            if (const std::optional<Body> body =
                    body_at(replayer, shot, pool.first_slot() + index)) {
                shot.bodies.push_back(*body);
            }
        }
    }
    shot.verdict = judge(shot);
    return shot;
}

}  // namespace tactus::detail
