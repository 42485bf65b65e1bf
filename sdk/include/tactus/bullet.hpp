// Rigid bodies through Bullet, for a game that links Tactus::bullet. docs/rigid-bodies.md lists
// what is public in it.
#pragma once

#include <tactus/game.hpp>

#include "bullet/body.hpp"
#include "bullet/level_shape.hpp"
#include "bullet/rigid_bodies.hpp"
