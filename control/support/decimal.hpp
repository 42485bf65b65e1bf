// Showing a fixed-point value as a person would have written it.
#pragma once

#include <cmath>

namespace tactus::detail {

/// The shortest decimal that gives the same stored value, so that 0.1 reads as 0.1. `scale` is the
/// stored steps in one unit.
inline double shortest_decimal(double value, double scale) {
    for (int digits = 0; digits < 6; ++digits) {
        const double rounded = std::round(value * std::pow(10, digits)) / std::pow(10, digits);
        if (std::round(rounded * scale) == std::round(value * scale)) {
            return rounded;
        }
    }
    return value;
}

}  // namespace tactus::detail
