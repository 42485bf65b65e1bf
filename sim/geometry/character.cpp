#include <tactus/core/bounded.hpp>
#include <tactus/sim/geometry/obstacles.hpp>

namespace tactus::detail {
namespace {

// All are in metres, or metres a second.

/// A character stops this far from things, so that sliding along one does not touch it again.
constexpr double skin = 0.005;

/// It never comes nearer than this, which is more than rounding its position can take away.
constexpr double least_gap = 0.0005;

/// Another character that has walked into it pushes it away at this speed.
constexpr double nudge_speed = 1.5;

/// A character that jumps stays with its carrier while that is at most this far below.
constexpr double longest_jump = 3;

constexpr int most_slides = 4;

constexpr Real3 upward{0, 1, 0};

Real3 level_part(Real3 vector) {
    return {vector.x, 0, vector.z};
}

Real3 without_part_into(Real3 vector, Real3 normal) {
    return vector - normal * std::min(dot(vector, normal), 0.0);
}

bool is_firm(const Blocker* blocker) {
    return blocker == nullptr || blocker->carries;
}

class Walker {
public:
    enum class Gait : std::uint8_t { free, walking, falling };

    struct Slid {
        Real3 feet;
        Real3 velocity;
        bool met_wall = false;
        std::optional<Touch> ground{};
    };

    Walker(const Obstacles& obstacles, const Character& character, bool is_crouched)
        : obstacles_(obstacles),
          shape_(RealCapsule::of(character.at({}, is_crouched))),
          step_height_(std::max(character.step_height.to_double(), 0.0)),
          least_ground_rise_(std::max(cos(character.steepest).to_double(), 0.05)) {
        shape_.radius += least_gap;
    }

    /// Moves as far as it can in a line.
    std::optional<Touch> go(Real3& feet, Real3 motion) const {
        std::optional<Touch> touch = obstacles_.sweep(at(feet), motion);
        if (touch) {
            touch->share = std::max(touch->share - skin / -dot(motion, touch->normal), 0.0);
        }
        feet = feet + motion * (touch ? touch->share : 1);
        return touch;
    }

    Real3 pushed_out(Real3 feet, double dt) const;
    Slid slide(Real3 feet, Real3 velocity, double time, Gait gait) const;
    Slid walk(Real3 feet, Real3 velocity, double dt) const;
    Slid fall(Real3 feet, Real3 velocity, double dt) const;

private:
    RealCapsule at(Real3 feet) const { return {shape_.axis.moved_by(feet), shape_.radius}; }
    bool is_ground(const Touch& touch) const;
    std::optional<Slid> step_up(Real3 feet, Real3 velocity, double dt) const;

    const Obstacles& obstacles_;
    RealCapsule shape_;
    double step_height_;
    double least_ground_rise_;  ///< Of a normal.
};

/// On the edge of a step the touch's normal is steep, so what counts is the face just beyond it.
bool Walker::is_ground(const Touch& touch) const {
    if (touch.normal.y >= least_ground_rise_ || touch.normal.y < 0.05) {
        return touch.normal.y >= least_ground_rise_;
    }
    const Real3 above = touch.point - level_part(touch.normal).unit() * 0.01 + upward * 0.03;
    const std::optional<Touch> face = obstacles_.sweep({{above, above}, 0.001}, upward * -0.06);
    return face && face->share > 0 && face->normal.y >= least_ground_rise_ &&
           dot(face->normal, touch.normal) < 0.999;
}

Real3 Walker::pushed_out(Real3 feet, double dt) const {
    RealCapsule body = at(feet);
    body.radius -= least_gap / 2;
    std::optional<Touch> touch = obstacles_.overlap(body);
    if (touch && !is_firm(touch->blocker)) {
        const Real3 away = level_part(touch->normal).unit();
        feet = slide(feet, away * std::min(touch->depth + skin, nudge_speed * dt), 1, Gait::walking)
                   .feet;
    }
    for (int tries = 0; touch && tries < most_slides; ++tries) {
        body.axis = at(feet).axis;
        touch = obstacles_.overlap(body, is_firm);
        if (touch) {
            feet = slide(feet, touch->normal * (touch->depth + skin), 1, Gait::free).feet;
        }
    }
    return feet;
}

Walker::Slid Walker::slide(Real3 feet, Real3 velocity, double time, Gait gait) const {
    Slid slid{feet, velocity};
    List<Real3, most_slides> planes;
    while (planes.size() < most_slides && length(slid.velocity) * time > 1e-6) {
        const std::optional<Touch> touch = go(slid.feet, slid.velocity * time);
        if (!touch) {
            break;
        }
        time *= 1 - touch->share;
        Real3 normal = touch->normal;
        const bool is_slope = normal.y >= least_ground_rise_;
        const Real3 wall = level_part(normal).unit();
        if (gait == Gait::falling && slid.velocity.y <= 0 && is_ground(*touch)) {
            slid.ground = touch;
            slid.velocity.y = 0;
            gait = Gait::walking;
        }
        Real3 next = slid.velocity;
        if (gait == Gait::walking && is_slope) {
            // Up a slope at the same speed over the ground, and not turned aside by it.
            next.y = -dot(level_part(next), normal) / normal.y;
        } else if (gait == Gait::walking && dot(next, wall) < 0) {
            slid.met_wall = true;
            normal = wall;
        } else if (gait == Gait::falling && !is_slope && normal.y > 0) {
            next = without_part_into(next, wall);  // Or pushing at a steep face would climb it.
        }
        next = without_part_into(next, normal);
        const auto is_entered = [&](Real3 plane) { return dot(next, plane) < -1e-9; };
        if (const Real3* other = std::ranges::find_if(planes, is_entered); other != planes.end()) {
            const Real3 crease = cross(normal, *other).unit();
            next = crease * dot(slid.velocity, crease);
            next = std::ranges::any_of(planes, is_entered) ? Real3{} : next;
        }
        planes.push_back(normal);
        slid.velocity = next;
    }
    return slid;
}

std::optional<Walker::Slid> Walker::step_up(Real3 feet, Real3 velocity, double dt) const {
    Real3 raised = feet;
    go(raised, upward * step_height_);
    Slid slid = slide(raised, velocity, dt, Gait::walking);
    slid.ground = go(slid.feet, upward * (feet.y - slid.feet.y - skin));
    const bool is_step = slid.ground && is_ground(*slid.ground) &&
                         slid.ground->point.y - feet.y <= step_height_ + skin;
    return is_step ? std::optional(slid) : std::nullopt;
}

Walker::Slid Walker::walk(Real3 feet, Real3 velocity, double dt) const {
    velocity.y = 0;
    Slid slid = slide(feet, velocity, dt, Gait::walking);
    if (slid.met_wall) {
        const std::optional<Slid> stepped = step_up(feet, velocity, dt);
        if (stepped && dot(stepped->feet - slid.feet, velocity) > 1e-6) {
            slid = *stepped;
        }
    }
    if (!slid.ground) {
        const double slope = std::sqrt(1 / (least_ground_rise_ * least_ground_rise_) - 1);
        const double reach = std::max(step_height_, slope * length(velocity) * dt) + 2 * skin;
        Real3 lowered = slid.feet;
        const std::optional<Touch> below = go(lowered, upward * -reach);
        if (below && is_ground(*below)) {
            slid.feet = lowered;
            slid.ground = below;
        } else if (below && slid.feet.y - lowered.y < skin) {
            // At the foot of a steep face it touches that first, and the ground a moment later.
            slid.ground = fall(slid.feet, upward * -4 * skin, 1).ground;
        }
    }
    slid.velocity.y = 0;
    return slid;
}

Walker::Slid Walker::fall(Real3 feet, Real3 velocity, double dt) const {
    Slid slid = slide(feet, velocity, dt, Gait::falling);
    // Wedged between steep faces it stands, or it could never jump out.
    const bool is_wedged = velocity.y < 0 && feet.y - slid.feet.y < 1e-5 && slid.velocity.y > -1e-5;
    if (is_wedged && !slid.ground) {
        slid.ground = Touch{.normal = upward};
    }
    slid.velocity.y = slid.ground ? 0 : slid.velocity.y;
    return slid;
}

}  // namespace

Walked walk_among(const Level& level, std::span<const Blocker> blockers, const Character& character,
                  Vec3 feet, CharacterState& state, Fixed dt) {
    const Obstacles obstacles(level, blockers);
    const double time = std::max(dt.to_double(), 0.0);
    const Real3 head_room = upward * (character.height - character.crouched_height).to_double();
    state.is_crouched = state.wants_to_crouch ||
                        (state.is_crouched &&
                         obstacles.sweep(RealCapsule::of(character.at(feet, true)), head_room));

    const Walker walker(obstacles, character, state.is_crouched);
    const Real3 start = walker.pushed_out(Real3::of(feet), time);
    const Real3 velocity = Real3::of(state.velocity);
    const Walker::Slid slid = state.is_grounded && velocity.y <= 0
                                  ? walker.walk(start, velocity, time)
                                  : walker.fall(start, velocity, time);
    state.velocity = slid.velocity.to_fixed();
    state.is_grounded = slid.ground.has_value();

    std::optional<Touch> below = slid.ground;
    if (Real3 lowered = slid.feet; !below && state.carrier) {
        below = walker.go(lowered, upward * -longest_jump);
    }
    const Blocker* under = below ? below->blocker : nullptr;
    const bool is_carried =
        under != nullptr && under->carries && (slid.ground || under->entity == state.carrier);
    return {slid.feet.to_fixed(), is_carried ? under->entity : EntityId{}};
}

Vec3 carry(const Level& level, const Character& character, bool is_crouched, Vec3 from, Vec3 to) {
    const Obstacles obstacles(level);
    return Walker(obstacles, character, is_crouched)
        .slide(Real3::of(from), Real3::of(to) - Real3::of(from), 1, Walker::Gait::free)
        .feet.to_fixed();
}

}  // namespace tactus::detail
