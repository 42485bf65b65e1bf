// The level's triangle mesh, and walking on it.
#pragma once

#include <memory>

#include "obj.hpp"
#include "state.hpp"

namespace heist {

/// Queries neither write nor allocate, since all of a map's matches share one Building.
class Building {
public:
    void build(const std::vector<Triangle>& triangles);

    std::optional<float> ground_under(Point feet) const;
    bool is_clear(Point from, Point to) const;
    Point walk(Point feet, float east, float north, float fall) const;

private:
    struct Mesh;  // Keeps Bullet's headers out of the rest of the game.
    std::shared_ptr<Mesh> mesh_;
};

}  // namespace heist
