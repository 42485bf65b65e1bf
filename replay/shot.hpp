// One shot of a replay, with all that decided it: the shooter's view, the hitboxes in that view and
// at the present, and how near the ray came to each.
#pragma once

#include <tactus/replay/replayer.hpp>

namespace tactus::detail {

/// A point in metres. A shot's analysis is only displayed, so it may use floating point.
struct Point {
    double x = 0;
    double y = 0;
    double z = 0;

    static Point of(Vec3 vector) {
        return {vector.x.to_double(), vector.y.to_double(), vector.z.to_double()};
    }

    friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Point operator*(Point a, double k) { return {a.x * k, a.y * k, a.z * k}; }
    friend double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend double length(Point a) { return std::sqrt(dot(a, a)); }
};

/// The axes of the shooter's screen.
struct Sight {
    explicit Sight(const Ray& ray);

    /// As right, up and ahead of the eye.
    Point project(Point place) const {
        return {dot(place - eye, right), dot(place - eye, up), dot(place - eye, ahead)};
    }

    Point eye;
    Point ahead;
    Point right;
    Point up;
};

/// How near a ray comes to an entity's hitboxes, with no walls and no limit to its range.
struct Approach {
    bool hits = false;
    std::uint8_t part = 0;
    double along = 0;  ///< To where it hits, or is nearest.
    Point offset;      ///< From the nearest hitbox to the ray.

    /// None if there are no hitboxes.
    static std::optional<Approach> of(const Ray& ray, const Hitboxes& hitboxes);
};

struct Shot {
    /// An entity that could be hit.
    struct Body {
        std::string kind;
        int slot = 0;
        std::string player;  ///< Empty if nobody owns it.
        Hitboxes judged;     ///< In the view that the server used.
        Hitboxes claimed;    ///< If the view was clamped: roughly as in the shooter's own.
        Hitboxes present;
        bool is_gone = false;  ///< Destroyed or teleported since the view.
    };

    /// What the game recorded about the shooter later in the same step.
    struct Consequence {
        int type = 0;
        std::vector<std::uint8_t> event;
    };

    enum class Verdict : std::uint8_t {
        hit,
        missed,
        blocked,       ///< On target, with a solid in between.
        out_of_range,  ///< On target, too far away.
        target_gone,   ///< On target, which had since died, respawned or left.
        clamped,       ///< On target in the shooter's view, which was older than the map allows.
        rejected,      ///< The view was too old, and the map rejects those.
    };

    static constexpr std::array<std::string_view, 7> verdict_names{
        "hit", "missed", "blocked", "out_of_range", "target_gone", "clamped", "rejected"};

    /// Call it while the replayer is in the middle of the step that fired it.
    static Shot examine(const Replayer& replayer, Seat seat, const Ray& ray, const Impact& impact);

    const Body* target_body() const { return target ? &bodies[*target] : nullptr; }

    /// How far before the shot's step the judged view is.
    Duration rewind() const { return rate.time_of(step) - view.time(rate); }

    StepRate rate;
    Step step;
    Seat seat;
    std::string player;
    View view;
    Ray ray;
    Impact impact;
    double clear_distance = 0;  ///< To the first solid, or the ray's range.
    std::vector<Body> bodies;

    Verdict verdict = Verdict::missed;
    bool is_judged_by_game = false;     ///< It reported a hit that no hitbox explains.
    std::optional<std::size_t> target;  ///< What it hit, or came nearest to as the shooter saw it.
    Approach approach;                  ///< How near the ray came to `target`.
    std::vector<Consequence> consequences;
};

}  // namespace tactus::detail
