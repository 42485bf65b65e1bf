// A table as a picture.
#pragma once

#include <tactus/app/figures.hpp>

namespace tactus::detail {

/// An SVG document with a small plot of each column against the one named `across`. Every scale
/// starts at zero. Rows whose `sustained` column is 0 are marked.
std::string plot_svg(std::string_view title, const Figures::Rows& rows, std::string_view across);

}  // namespace tactus::detail
