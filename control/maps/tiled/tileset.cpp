#include <algorithm>

#include <fmt/core.h>

#include <tactus/control/maps/tiled/tileset.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail::tiled {
namespace {

constexpr std::uint32_t flipped_horizontally = 0x8000'0000;
constexpr std::uint32_t flipped_vertically = 0x4000'0000;
constexpr std::uint32_t flipped_diagonally = 0x2000'0000;

Point alignment_of(const Element& tileset) {
    static const std::map<std::string_view, Point> alignments{{"topleft", {0, 0}},
                                                              {"top", {0.5, 0}},
                                                              {"topright", {1, 0}},
                                                              {"left", {0, 0.5}},
                                                              {"center", {0.5, 0.5}},
                                                              {"right", {1, 0.5}},
                                                              {"bottomleft", {0, 1}},
                                                              {"bottom", {0.5, 1}},
                                                              {"bottomright", {1, 1}},
                                                              {"unspecified", {0, 1}},
                                                              {"", {0, 1}}};
    const std::string_view name = tileset.text("objectalignment");
    if (!alignments.contains(name)) {
        tileset.fail(
            fmt::format("objectalignment \"{}\" is not supported; choose another Object "
                        "Alignment in Tiled",
                        excerpt(name)));
    }
    return alignments.at(name);
}

/// The element's size where it gives one. Tiled writes 0 for a size that it does not know.
Point size_or(const Element& element, std::string_view width, std::string_view height,
              Point fallback) {
    const Point size{element.number(width), element.number(height)};
    return {size.x == 0 ? fallback.x : size.x, size.y == 0 ? fallback.y : size.y};
}

/// Adds to the tile, because old JSON describes one tile in two places.
void describe(Tile& tile, const Element& element) {
    tile.size = size_or(element, "imagewidth", "imageheight", tile.size);
    tile.size = size_or(element, "width", "height", tile.size);
    if (!element.type().empty()) {
        tile.type = element.type();
    }
    if (const std::optional<bool> one_way = one_way_of(element)) {
        tile.one_way = one_way;
    }
    if (const Element* group = element.child("objectgroup")) {
        tile.source = &element;
        for (const Element& object : group->children) {
            Shape& shape = tile.collision.emplace_back(place(shape_of(object), object));
            if (object.has("template") || object.has("gid")) {
                shape.kind = "template or tile object";
            }
        }
    }
}

/// Flips the tile's collision shapes, and stretches them over a rectangle.
std::vector<Shape> stretched(const TileUse& use, Point corner, Point size) {
    std::vector<Shape> shapes = use.tile.collision;
    for (Shape& shape : shapes) {
        for (Point& point : shape.points) {
            point = point / use.tile.size;
            if (use.global_id & flipped_diagonally) {
                std::swap(point.x, point.y);
            }
            if (use.global_id & flipped_horizontally) {
                point.x = 1 - point.x;
            }
            if (use.global_id & flipped_vertically) {
                point.y = 1 - point.y;
            }
            point = corner + point * size;
        }
    }
    return shapes;
}

/// The size at which the tile is drawn in a space.
Point fitted(const TileUse& use, Point space) {
    const Point scale = space / use.tile.size;
    const double least = std::min(scale.x, scale.y);
    return use.tileset.keeps_aspect ? use.tile.size * Point{least, least} : space;
}

constexpr Point half{0.5, 0.5};

}  // namespace

Tileset::Tileset(const Element& element)
    : alignment(alignment_of(element)),
      fits_grid(element.text("tilerendersize") == "grid"),
      keeps_aspect(element.text("fillmode") == "preserve-aspect-fit"),
      count(element.has("tilecount")
                ? static_cast<std::uint32_t>(element.integer("tilecount", 0, tile_id_mask))
                : 0),
      plain{.size = size_or(element, "tilewidth", "tileheight", {1, 1}),
            .one_way = one_way_of(element)} {
    for (const Element& child : element.children) {
        if (child.tag == "tileoffset") {
            offset = {child.number("x"), child.number("y")};
        } else if (child.tag == "tile") {
            const auto id = static_cast<std::uint32_t>(child.integer("id", 0, tile_id_mask));
            describe(described.try_emplace(id, plain).first->second, child);
        }
    }
}

std::vector<Shape> TileUse::in_cell(Point cell_size) const {
    const Point space = tileset.fits_grid ? cell_size : tile.size;
    Point size = fitted(*this, space);
    const Point shift = tileset.offset * size / tile.size;
    const Point margin = (space - size) * half;
    if (global_id & flipped_diagonally) {
        std::swap(size.x, size.y);
    }
    // A tile that is larger than its cell grows up and to the right.
    return stretched(*this, shift + Point{margin.x, cell_size.y - margin.y - size.y}, size);
}

Shape TileUse::frame(const Element& object) const {
    const Point size = size_or(object, "width", "height", tile.size);
    Shape shape = rectangle(size);
    for (Point& point : shape.points) {
        point = point + (tileset.offset / tile.size - tileset.alignment) * size;
    }
    return shape;
}

std::vector<Shape> TileUse::in_object(const Element& object) const {
    const Shape whole = frame(object);
    if (tile.collision.empty()) {
        return {whole};
    }
    const Point space = size_or(object, "width", "height", tile.size);
    const Point size = fitted(*this, space);
    return stretched(*this, whole.points.front() + (space - size) * half, size);
}

void Tilesets::add(const Element& owner) {
    const auto [entry, is_new] = by_first_id_.try_emplace(&owner);
    if (!is_new) {
        return;
    }
    for (const Element& child : owner.children) {
        if (child.tag != "tileset") {
            continue;
        }
        const Element& source =
            child.has("source") ? files_.follow(child, "source", "tileset") : child;
        if (source.has("source")) {
            source.fail("a tileset file cannot refer to another; name that one in the map");
        }
        const auto first_id =
            static_cast<std::uint32_t>(child.integer("firstgid", 1, tile_id_mask));
        entry->second[first_id] = &by_source_.try_emplace(&source, source).first->second;
    }
}

TileUse Tilesets::find(const Element& owner, std::uint32_t global_id, const Element& user) const {
    const auto& tilesets = by_first_id_.at(&owner);
    const auto found = tilesets.lower_bound(global_id & tile_id_mask);
    if (found != tilesets.end()) {
        const Tileset& tileset = *found->second;
        const std::uint32_t id = (global_id & tile_id_mask) - found->first;
        // A collection's ids have gaps, and so may pass its count.
        if (const auto tile = tileset.described.find(id); tile != tileset.described.end()) {
            return {tileset, tile->second, global_id};
        }
        if (id < tileset.count || tileset.count == 0) {
            return {tileset, tileset.plain, global_id};
        }
    }
    user.fail(fmt::format("uses tile {}, which is in no tileset; add its tileset or erase it",
                          global_id & tile_id_mask));
}

}  // namespace tactus::detail::tiled
