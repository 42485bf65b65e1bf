// All that a game's rules need. docs/game-api.md lists what is public in it.
#pragma once

// A game may rely on these coming with this header.
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <tactus/core/cpu_features.hpp>
#include <tactus/sim/game/game.hpp>
