// Reads the triangles of a Wavefront OBJ file.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <tactus/game.hpp>

namespace heist {

using Corner = std::array<float, 3>;
using Triangle = std::array<Corner, 3>;

std::optional<tactus::Problem> read_obj(std::string text, std::vector<Triangle>& triangles);

}  // namespace heist
