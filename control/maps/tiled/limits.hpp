// How large a Tiled map may be. A map beyond any of these is refused.
#pragma once

#include <cstddef>

namespace tactus::detail::tiled {

/// The map, its tilesets and its templates together.
inline constexpr std::size_t max_source_bytes = std::size_t{16} << 20;

/// Of XML elements, or of JSON lists and objects. Reading recurses, so this protects the stack.
inline constexpr int max_nesting = 64;

/// XML elements or JSON objects in one file, not counting a layer's tiles. Each takes far more
/// memory than text.
inline constexpr int max_elements = 250'000;

/// Cells in all tile layers together, and so 64 MiB once decompressed.
inline constexpr std::size_t max_tile_cells = std::size_t{1} << 24;

/// A cell's width or height, and so also `pixels_per_metre`.
inline constexpr int max_cell_pixels = 16384;

/// Cutting a polygon into strips takes the square of this.
inline constexpr std::size_t max_outline_points = 256;

/// Shapes, and the boxes and surfaces cut from them, before merging. A row of plain tiles is one.
inline constexpr std::size_t max_pieces = 1'000'000;

}  // namespace tactus::detail::tiled
