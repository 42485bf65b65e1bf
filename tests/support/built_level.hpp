// Mesh levels for tests, made of boxes and quads.
#pragma once

#include <tactus/sim/geometry/character.hpp>

namespace tactus::detail {

struct BuiltLevel {
    BuiltLevel& box(Vec3 min, Vec3 max, Angle yaw = {}) {
        const std::array solid{Box{min, max}};
        const Quat turn = Quat::from_angles(yaw);
        for (const auto& [a, b, c] : with_faces_of(solid, {})) {
            source.triangles.push_back({turn * a, turn * b, turn * c});
        }
        return *this;
    }

    BuiltLevel& quad(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
        source.triangles.insert(source.triangles.end(), {{a, b, c}, {a, c, d}});
        return *this;
    }

    BuiltLevel& floor(Fixed half = 100) {
        return quad({-half, 0, -half}, {-half, 0, half}, {half, 0, half}, {half, 0, -half});
    }

    /// It rises along x.
    BuiltLevel& slope(Fixed from_x, Fixed from_y, Fixed to_x, Fixed to_y) {
        return quad({from_x, from_y, -50}, {from_x, from_y, 50}, {to_x, to_y, 50},
                    {to_x, to_y, -50});
    }

    Level level() const { return Level(source); }

    LevelSource source;
};

}  // namespace tactus::detail
