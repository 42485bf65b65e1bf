// A shot as an SVG picture.
#include <fmt/format.h>

#include <tactus/app/replay/explanation.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr double panel_size = 460;

constexpr std::size_t most_triangles_drawn = 1500;

/// Nothing nearer to the eye is drawn, in metres.
constexpr double near_plane = 0.05;

constexpr std::string_view picture_style = R"(
text { font: 14px sans-serif; fill: #d7dde5 }
.title { font-size: 19px; font-weight: bold }
.note, .name { font-size: 12px; fill: #9aa7b5 }
.name { text-anchor: middle }
.panel { fill: #18202b; stroke: #344150 }
.solid { fill: #55657a; fill-opacity: 0.3; stroke: #6c7f96 }
.mesh { fill: #55657a; fill-opacity: 0.15; stroke: #6c7f96; stroke-width: 0.6 }
.other { fill: #7f8c9b; fill-opacity: 0.5; stroke: #9aa7b5 }
.judged { fill: #4aa8ff; fill-opacity: 0.55; stroke: #4aa8ff }
.present { fill: none; stroke: #ffb547; stroke-width: 1.5; stroke-dasharray: 5 3 }
.claimed { fill: none; stroke: #d58bff; stroke-width: 1.5; stroke-dasharray: 2 3 }
.hit { stroke: #57e389; stroke-width: 2; fill: none }
.miss { stroke: #ff6b6b; stroke-width: 2; fill: none }
)";

struct Spot {
    double x = 0;
    double y = 0;

    friend auto operator<=>(Spot, Spot) = default;
};

std::string as_markup(std::string_view text) {
    std::string markup;
    for (const char letter : printable(text)) {
        markup += letter == '<'   ? "&lt;"
                  : letter == '>' ? "&gt;"
                  : letter == '&' ? "&amp;"
                                  : std::string(1, letter);
    }
    return markup;
}

std::string label(Spot at, std::string_view style, std::string_view text) {
    return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" class=\"{}\">{}</text>\n", at.x, at.y,
                       style, as_markup(text));
}

std::string circle(Spot centre, double radius, std::string_view style) {
    return fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{:.1f}\" class=\"{}\"/>\n",
                       centre.x, centre.y, radius, style);
}

/// The convex hull of the spots.
std::string outline(std::vector<Spot> spots, std::string_view style) {
    std::ranges::sort(spots);
    std::string points;
    for (int side = 0; side < 2; ++side, std::ranges::reverse(spots)) {
        std::vector<Spot> hull;
        const auto turns_back = [&](Spot next) {
            const Spot a = hull.end()[-2];
            const Spot b = hull.back();
            return (b.x - a.x) * (next.y - a.y) <= (b.y - a.y) * (next.x - a.x);
        };
        for (const Spot spot : spots) {
            while (hull.size() >= 2 && turns_back(spot)) {
                hull.pop_back();
            }
            hull.push_back(spot);
        }
        for (const Spot spot : hull) {
            points += fmt::format("{:.1f},{:.1f} ", spot.x, spot.y);
        }
    }
    return points.empty() ? ""
                          : fmt::format("<polygon points=\"{}\" class=\"{}\"/>\n", points, style);
}

std::vector<Point> corners_of(const Pose& pose, Vec3 half_size) {
    std::vector<Point> corners;
    for (int index = 0; index < 8; ++index) {
        const auto side = [&](int axis) {
            return (index >> axis & 1) != 0 ? half_size[axis] : -half_size[axis];
        };
        corners.push_back(Point::of(pose.to_world(Vec3{side(0), side(1), side(2)})));
    }
    return corners;
}

/// One panel's way of seeing the world.
class Camera {
public:
    /// Through the shooter's eye, with `width` metres across at `distance`.
    static Camera along(const Ray& ray, double distance, double width) {
        return {Sight(ray), true, panel_size / width * distance};
    }

    /// From above, with the ray running up the panel for `distance`.
    static Camera above(const Ray& ray, double distance) {
        Sight sight(ray);
        sight.up = {-sight.right.z, 0, sight.right.x};
        sight.eye = sight.eye + sight.up * (distance * dot(sight.ahead, sight.up) / 2);
        return {sight, false, panel_size / (1.2 * distance + 3)};
    }

    Spot spot_of(Point place) const { return flatten(sight_.project(place)); }
    bool sees(Point place) const { return depth_of(sight_.project(place)) >= near_plane; }
    double metres_across() const { return panel_size / scale_; }

    /// A convex shape, by its corners.
    std::string convex(const std::vector<Point>& corners, std::string_view style) const {
        // Those that are in front of the eye, and where lines to the others go behind it.
        std::vector<Spot> spots;
        for (const Point place : corners) {
            const Point corner = sight_.project(place);
            if (depth_of(corner) < near_plane) {
                continue;
            }
            spots.push_back(flatten(corner));
            for (const Point other_place : corners) {
                if (const Point other = sight_.project(other_place); depth_of(other) < near_plane) {
                    spots.push_back(flatten(corner + (other - corner) * ((corner.z - near_plane) /
                                                                         (corner.z - other.z))));
                }
            }
        }
        return outline(std::move(spots), style);
    }

    std::string shapes(const Hitboxes& hitboxes, std::string_view style) const {
        std::string drawn;
        for (const Hitboxes::Shape& shape : hitboxes) {
            const auto [pose, half_size, radius] = hitboxes.exactly(shape);
            const Point centre = Point::of(pose.position);
            if (radius == 0) {
                drawn += convex(corners_of(pose, half_size), style);
            } else if (!shape.is_sphere) {
                drawn +=
                    capsule(pose.to_world(half_size), pose.to_world(-half_size), radius, style);
            } else if (sees(centre)) {
                drawn +=
                    circle(spot_of(centre),
                           radius.to_double() * scale_ / depth_of(sight_.project(centre)), style);
            }
        }
        return drawn;
    }

private:
    std::string capsule(Vec3 from, Vec3 to, Fixed radius, std::string_view style) const {
        std::vector<Point> rim;
        for (int degrees = 0; degrees < 360; degrees += 15) {
            const Vec3 way = direction(Angle::degrees(degrees)) * radius;
            const Point out = sight_.right * way.x.to_double() + sight_.up * way.z.to_double();
            rim.insert(rim.end(), {Point::of(from) + out, Point::of(to) + out});
        }
        return convex(rim, style);
    }

    Camera(const Sight& sight, bool has_perspective, double scale)
        : sight_(sight), has_perspective_(has_perspective), scale_(scale) {}

    double depth_of(Point projected) const { return has_perspective_ ? projected.z : 1; }

    Spot flatten(Point projected) const {
        const double scale = scale_ / depth_of(projected);
        return {panel_size / 2 + projected.x * scale, panel_size / 2 - projected.y * scale};
    }

    Sight sight_;
    bool has_perspective_;
    double scale_;
};

std::string draw_bodies(const Shot& shot, const Camera& camera) {
    std::string drawn;
    for (const Shot::Body& body : shot.bodies) {
        drawn += &body == shot.target_body() ? "" : camera.shapes(body.judged, "other");
    }
    if (const Shot::Body* target = shot.target_body()) {
        drawn +=
            camera.shapes(target->judged, "judged") + camera.shapes(target->present, "present");
        drawn += shot.view.clamped_steps > 0 ? camera.shapes(target->claimed, "claimed") : "";
    }
    return drawn;
}

std::string draw_solids(const Level& level, const Box& region, const Camera& camera) {
    std::string drawn;
    for (const Box& solid : level.solids()) {
        const Vec3 half = (solid.max - solid.min) / 2;
        drawn += solid.overlaps(region)
                     ? camera.convex(corners_of({solid.min + half}, half), "solid")
                     : "";
    }
    std::vector<Triangle> near;
    level.mesh().each_near(region, [&](const Triangle& triangle) { near.push_back(triangle); });
    // If there are too many to draw, the smallest are left out.
    std::ranges::stable_sort(near, std::greater{}, [](const Triangle& triangle) {
        return distance_squared(bounds_of(triangle).min, bounds_of(triangle).max);
    });
    near.resize(std::min(near.size(), most_triangles_drawn));
    for (const auto& [a, b, c] : near) {
        drawn += camera.convex({Point::of(a), Point::of(b), Point::of(c)}, "mesh");
    }
    return drawn;
}

std::string panel(double left, std::string_view caption, const std::string& contents) {
    return label({left, 96}, "note", caption) +
           fmt::format(
               "<svg x=\"{0}\" y=\"104\" width=\"{1}\" height=\"{1}\">\n<rect width=\"{1}\" "
               "height=\"{1}\" class=\"panel\"/>\n{2}</svg>\n",
               left, panel_size, contents);
}

std::string legend(const Shot& shot) {
    std::vector<std::pair<std::string_view, std::string>> keys{
        {"judged", fmt::format("target, rewound {:.0f} ms", to_milliseconds(shot.rewind()))},
        {"present", "target, with no rewind"},
        {"other", "others, rewound"},
        {"solid", "solids"}};
    if (shot.view.clamped_steps > 0) {
        keys.emplace_back("claimed", "target, before the clamp");
    }
    std::string drawn;
    double left = 20;
    for (const auto& [style, text] : keys) {
        drawn += fmt::format("<rect x=\"{}\" y=\"580\" width=\"14\" height=\"14\" class=\"{}\"/>\n",
                             left, style) +
                 label({left + 20, 592}, "note", text);
        left += 190;
    }
    return drawn;
}

}  // namespace

std::string draw(const Shot& shot, int number, const Level& level) {
    const std::string_view result = shot.verdict == Shot::Verdict::hit ? "hit" : "miss";
    const double distance = std::max(shot.target ? shot.approach.along : shot.clear_distance, 1.0);
    const Box path = Box::around(shot.ray.origin, {})
                         .swept_by(shot.ray.direction * Fixed::from_double(distance));

    const double width = std::max(5.0, shot.target ? 2 * length(shot.approach.offset) + 3 : 0);
    const Camera eye = Camera::along(shot.ray, distance, width);
    const Vec3 margin{2, 2, 2};
    std::string seen =
        draw_solids(level, {path.min - margin, path.max + margin}, eye) + draw_bodies(shot, eye);
    seen +=
        fmt::format("<path d=\"M{0} {0}m-16 0h11m10 0h11m-16 -16v11m0 10v11\" class=\"{1}\"/>\n",
                    panel_size / 2, result);

    // From above, a floor or a roof would hide everything, so only what is level with the ray
    // shows.
    const Camera plan = Camera::above(shot.ray, distance);
    const Fixed across =
        Fixed::from_double(std::min<double>(plan.metres_across(), max_level_extent));
    const Vec3 around{across, 0.01, across};
    std::string above =
        draw_solids(level, {path.min - around, path.max + around}, plan) + draw_bodies(shot, plan);
    const Spot from = plan.spot_of(Point::of(shot.ray.origin));
    const Spot to = plan.spot_of(Point::of(shot.impact.point));
    above += fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" class=\"{}\"/>\n", from.x,
                         from.y, to.x, to.y, result);
    above += circle(from, 4, result) + label({from.x, from.y + 20}, "name", shooter_of(shot));
    if (shot.target) {
        const Sight sight(shot.ray);
        const Spot target = plan.spot_of(sight.eye + sight.ahead * distance - shot.approach.offset);
        above += label({target.x, target.y - 10 - 0.5 * panel_size / plan.metres_across()}, "name",
                       name_of(*shot.target_body()));
    }

    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"980\" height=\"610\" viewBox=\"0 0 980 "
        "610\">\n"
        "<style>{}</style>\n<rect width=\"980\" height=\"610\" "
        "fill=\"#0f141b\"/>\n{}{}{}{}{}</svg>\n",
        picture_style,
        label({20, 34}, "title",
              fmt::format("Shot {}, by {} at step {}", number, shooter_of(shot), shot.step.number)),
        label({20, 60}, "", reason_for(shot)),
        panel(
            20,
            fmt::format("Through the shooter's eye, {:.1f} m across at {:.1f} m", width, distance),
            seen),
        panel(500, fmt::format("From above, {:.0f} m across", plan.metres_across()), above),
        legend(shot));
}

}  // namespace tactus::detail
