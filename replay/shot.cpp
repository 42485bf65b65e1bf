#include <tactus/replay/shot.hpp>
#include <tactus/sim/geometry/separation.hpp>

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
Point offset_from(const Hitboxes::Turned& shape, Point place) {
    const Real3 at{place.x, place.y, place.z};
    const Separation apart = RoundedObstacle(shape).from({at, at});
    const Real3 offset = apart.normal * std::max(apart.distance, 0.0);
    return {offset.x, offset.y, offset.z};
}

/// The distance to a convex shape has one minimum along a line.
Approach nearest_pass(const Sight& sight, const Hitboxes::Turned& shape, std::uint8_t part) {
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
    return {false, part, near, offset_at(near)};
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
            return world.is_alive(slot) ? world.hitboxes_of(slot) : Hitboxes{};
        }
        kind.set_to_defaults(stored.data());
        if (!replayer.simulation().rewind_buffer().sample(slot, view, stored.data())) {
            return Hitboxes{};
        }
        const auto then = load<EntityHeader>(stored.data());
        const EntityHeader& now = world.header_of(slot);
        is_gone = !world.is_alive(slot) || now.generation != then.generation ||
                  now.teleports != then.teleports;
        const RewindBuffer& past = replayer.simulation().rewind_buffer();
        const RewoundWorld seen(world, past, shot.seat, view);
        if (kind.can_attach()) {
            blend_between_parents(
                past, kind, slot, view, [&](EntityId id) { return seen.pose_of(id); },
                stored.data());
        }
        return seen.hitboxes_of(kind, stored.data());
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

/// The game may have judged the shot by shapes of its own, which then only its impact shows.
void take_the_games_word(const Replayer& replayer, Shot& shot) {
    const World& world = replayer.world();
    const int slot = shot.impact.entity.slot;
    if ((shot.target && shot.target_body()->slot == slot && shot.approach.hits) ||
        slot >= world.map().blocks() * block_slots || !world.is_alive(slot)) {
        return;
    }
    auto body = std::ranges::find(shot.bodies, slot, &Shot::Body::slot);
    if (body == shot.bodies.end()) {
        body = shot.bodies.insert(body, {world.map().pool_of_slot(slot).kind->layout().name, slot,
                                         replayer.name_at(world.header_of(slot).owner)});
    }
    if (body->judged.empty()) {
        body->judged.add_sphere(shot.impact.point, 0.2, shot.impact.part);
    }
    shot.is_judged_by_game = true;
    shot.target = body - shot.bodies.begin();
    shot.approach = {true, shot.impact.part, shot.impact.distance.to_double()};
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
        if (const Approach pass = nearest_pass(Sight(ray), hitboxes.exactly(shape), shape.part);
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
    if (impact.entity) {
        take_the_games_word(replayer, shot);
    }
    return shot;
}

}  // namespace tactus::detail
