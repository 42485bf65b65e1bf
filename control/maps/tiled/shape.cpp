#include <cmath>
#include <numbers>
#include <sstream>

#include <fmt/core.h>

#include <tactus/control/maps/tiled/limits.hpp>
#include <tactus/control/maps/tiled/shape.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail::tiled {
namespace {

std::vector<Point> parse_points(const Element& object, std::string_view text) {
    std::vector<Point> points;
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;) {
        const std::size_t comma = word.find(',');
        const std::string y = comma == std::string::npos ? "" : word.substr(comma + 1);
        points.push_back({parse_number(object, "a point's x", word.substr(0, comma)),
                          parse_number(object, "a point's y", y)});
    }
    if (points.empty() || points.size() > max_outline_points) {
        object.fail(fmt::format("has {} points; draw it with 1 to {}, or split it", points.size(),
                                max_outline_points));
    }
    return points;
}

}  // namespace

Shape rectangle(Point size) {
    return {"rectangle", {{0, 0}, {size.x, 0}, size, {0, size.y}}};
}

Shape shape_of(const Element& object) {
    Shape shape = rectangle({object.number("width"), object.number("height")});
    if (!object.children.empty()) {
        const Element& outline = object.children.front();
        shape.kind = outline.tag;
        if (shape.kind == "polygon" || shape.kind == "polyline") {
            shape.points = parse_points(object, outline.text("points"));
        } else if (shape.kind == "point") {
            shape.points = {{0, 0}};
        }
    }
    shape.one_way = one_way_of(object);
    return shape;
}

Shape place(Shape shape, const Element& object) {
    const Point position{object.number("x"), object.number("y")};
    const double radians = std::fmod(object.number("rotation"), 360) * std::numbers::pi / 180;
    // Rounded, so that a quarter turn leaves edges exactly level.
    const double sine = std::round(std::sin(radians) * 1e12) / 1e12;
    const double cosine = std::round(std::cos(radians) * 1e12) / 1e12;
    for (Point& point : shape.points) {
        point =
            position + Point{point.x * cosine - point.y * sine, point.x * sine + point.y * cosine};
    }
    return shape;
}

std::optional<bool> one_way_of(const Element& element) {
    const auto property = element.properties.find("one_way");
    if (property == element.properties.end()) {
        return element.type() == "one_way" ? std::optional(true) : std::nullopt;
    }
    const std::string value = lower_case(trimmed(property->second));
    if (value != "true" && value != "false" && value != "1" && value != "0") {
        element.fail(fmt::format("one_way is \"{}\"; make it a bool property", excerpt(value)));
    }
    return value == "true" || value == "1";
}

}  // namespace tactus::detail::tiled
