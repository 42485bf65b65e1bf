// The outline of a Tiled object, in pixels with y down.
#pragma once

#include <optional>

#include <tactus/control/maps/tiled/element.hpp>

namespace tactus::detail::tiled {

struct Point {
    double x = 0;
    double y = 0;

    friend Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
    friend Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
    friend Point operator*(Point a, Point b) { return {a.x * b.x, a.y * b.y}; }
    friend Point operator/(Point a, Point b) { return {a.x / b.x, a.y / b.y}; }
};

struct Shape {
    /// "rectangle", "polygon", "polyline", or one that cannot be solid, such as "ellipse".
    std::string kind;
    std::vector<Point> points;  ///< For a curved shape, the rectangle around it.
    std::optional<bool> one_way;
};

/// From the origin to `size`.
Shape rectangle(Point size);

/// The object's outline about its own origin, before `place`.
Shape shape_of(const Element& object);

/// Turns the shape by the object's rotation and moves it to the object's position.
Shape place(Shape shape, const Element& object);

/// What the element's `one_way` property or class says, if anything.
std::optional<bool> one_way_of(const Element& element);

}  // namespace tactus::detail::tiled
