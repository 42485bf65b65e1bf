// Decoding a tile layer's cells: CSV or base64, plain or compressed.
#pragma once

#include <tactus/control/maps/tiled/element.hpp>

namespace tactus::detail::tiled {

/// Exactly `count` global tile ids, row by row. `chunk` is one of the layer's, or the layer itself.
std::vector<std::uint32_t> decode_cells(const Element& layer, const Element& chunk,
                                        std::size_t count);

}  // namespace tactus::detail::tiled
