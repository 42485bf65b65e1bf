// What hides one part of a level from another: the ground, and the walls that stand on it.
//
// Nothing can be seen through these, or under them. So where one rises above the highest line of
// sight between two boxes, it stops every line that crosses it as seen from above, and the rest is
// a question in two dimensions that has an exact answer. Any number of them can hide a box
// together.
#pragma once

#include <tactus/sim/geometry/level.hpp>

namespace tactus::detail {

class Occluders {
public:
    Occluders() = default;
    explicit Occluders(const Level& level);

    /// True only if every line from one box to the other is stopped. It does not allocate, and its
    /// work has a bound, at which it gives false.
    bool hide(const Box& eyes, const Box& body) const;

private:
    TriangleMesh mesh_;
};

}  // namespace tactus::detail
