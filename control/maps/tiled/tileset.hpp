// What a global tile id stands for: a tile's type, and its outline in a cell or as an object.
#pragma once

#include <tactus/control/maps/tiled/files.hpp>
#include <tactus/control/maps/tiled/shape.hpp>

namespace tactus::detail::tiled {

/// The top bits of a global id are flips. The fourth is for hexagonal maps, but Tiled keeps it.
inline constexpr std::uint32_t tile_id_mask = 0x0fff'ffff;

struct Tile {
    Point size;
    std::string type;
    std::optional<bool> one_way;
    std::vector<Shape> collision;     ///< From the image's top left. Empty: all of it.
    const Element* source = nullptr;  ///< Of the collision shapes, for errors.
};

struct Tileset {
    explicit Tileset(const Element& element);

    Point offset;
    Point alignment;  ///< Where a tile object's position lies on it, from 0 to 1.
    bool fits_grid;
    bool keeps_aspect;
    std::uint32_t count;  ///< 0 if the file does not say.
    Tile plain;
    std::map<std::uint32_t, Tile> described;
};

/// A tile as a map uses it, with its flips.
struct TileUse {
    const Tileset& tileset;
    const Tile& tile;
    std::uint32_t global_id;

    /// The collision shapes from the top left of a cell.
    std::vector<Shape> in_cell(Point cell_size) const;

    /// A tile object's rectangle about its position.
    Shape frame(const Element& object) const;

    /// A tile object's collision shapes about its position.
    std::vector<Shape> in_object(const Element& object) const;
};

class Tilesets {
public:
    explicit Tilesets(Files& files) : files_(files) {}

    /// Reads the tilesets of a map or a template, unless it has already.
    void add(const Element& owner);

    /// Ids count from the `firstgid`s of `owner`. An unknown one is blamed on `user`.
    TileUse find(const Element& owner, std::uint32_t global_id, const Element& user) const;

private:
    Files& files_;
    std::map<const Element*, Tileset> by_source_;
    std::map<const Element*, std::map<std::uint32_t, const Tileset*, std::greater<>>> by_first_id_;
};

}  // namespace tactus::detail::tiled
