#include <algorithm>

#include <fmt/core.h>

#include <tactus/control/maps/tiled/importer.hpp>
#include <tactus/control/maps/tiled/limits.hpp>
#include <tactus/control/maps/tiled/terrain.hpp>
#include <tactus/control/maps/tiled/tile_data.hpp>
#include <tactus/control/maps/tiled/tileset.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail::tiled {
namespace {

constexpr std::int64_t max_dimension = 1 << 30;

bool is_layer(const Element& element) {
    return element.tag != "tileset" && element.tag != "editorsettings";
}

void collect_names(const Element& group, const std::string& prefix,
                   std::vector<std::string>& names) {
    for (const Element& layer : group.children) {
        if (!is_layer(layer)) {
            continue;
        }
        const std::string name(layer.text("name"));
        names.push_back(name);
        if (!prefix.empty()) {
            names.push_back(prefix + name);
        }
        if (layer.tag == "group") {
            collect_names(layer, prefix + name + "/", names);
        }
    }
}

/// The instance, with whatever it leaves out taken from its template's object.
Element completed(Element instance, const Element& original) {
    if (!instance.type().empty()) {
        instance.attributes["class"] = std::string(instance.type());
    }
    for (const char* key : {"name", "type", "class", "gid", "width", "height", "rotation"}) {
        if (instance.text(key).empty() && original.has(key)) {
            instance.attributes[key] = original.text(key);
        }
    }
    for (const char* key : {"one_way", "target"}) {
        if (original.properties.contains(key)) {
            instance.properties.insert(*original.properties.find(key));
        }
    }
    if (instance.children.empty()) {
        instance.children = original.children;
    }
    return instance;
}

Point bottom_centre(const Shape& shape) {
    const auto [left, right] = std::ranges::minmax(shape.points, {}, &Point::x);
    return {(left.x + right.x) / 2, std::ranges::max(shape.points, {}, &Point::y).y};
}

Point bottom_left(const Element& map) {
    return {0, static_cast<double>(map.integer("height", 0, max_dimension)) * cell_size_of(map).y};
}

/// What a layer inherits from the groups around it.
struct Scope {
    std::string path;
    Point offset;
    bool solid = false;
    bool one_way = false;
};

class Importer {
public:
    Importer(Files& files, const Element& map, const ImportSettings& settings, LevelSource& level)
        : files_(files),
          map_(map),
          settings_(settings),
          level_(level),
          cell_size_(cell_size_of(map)),
          tilesets_(files),
          terrain_(bottom_left(map), settings.pixels_per_metre) {}

    TiledCounts run() {
        tilesets_.add(map_);
        add_layers(map_, {});
        terrain_.finish(level_);
        return counts_;
    }

private:
    bool is_listed(std::string_view name) const {
        return std::ranges::find(settings_.solid_layers, name) != settings_.solid_layers.end();
    }

    Scope enter(const Element& layer, Scope scope) const {
        scope.path += layer.text("name");
        scope.solid = scope.solid || is_listed(layer.text("name")) || is_listed(scope.path);
        scope.path += '/';
        scope.offset = scope.offset + Point{layer.number("offsetx"), layer.number("offsety")};
        scope.one_way = one_way_of(layer).value_or(scope.one_way);
        return scope;
    }

    void add_layers(const Element& group, const Scope& outer) {
        for (const Element& layer : group.children) {
            if (!is_layer(layer)) {
                continue;
            }
            const Scope scope = enter(layer, outer);
            if (layer.tag == "group") {
                add_layers(layer, scope);
            } else if (layer.tag == "layer") {
                add_tile_layer(layer, scope);
            } else if (layer.tag == "objectgroup") {
                for (const Element& object : layer.children) {
                    add_instance(object, scope);
                }
            } else if (layer.tag != "imagelayer") {
                layer.fail(
                    "this kind of layer is not supported; use tile, object, image and group "
                    "layers");
            } else if (scope.solid) {
                layer.fail("an image layer cannot be solid; draw its outline in an object layer");
            }
        }
    }

    void add_tile_layer(const Element& layer, const Scope& scope) {
        for (const Element& chunk : layer.children) {
            if (chunk.tag != "chunk") {
                chunk.fail("is not supported in a tile layer; save the map again in Tiled");
            }
            add_chunk(layer, chunk, scope);
        }
        // An infinite map's empty layer has a size, but neither chunks nor data.
        const bool infinite = map_.text("infinite") == "1" || map_.text("infinite") == "true";
        if (!layer.data.empty() || (layer.children.empty() && !infinite)) {
            add_chunk(layer, layer, scope);
        }
    }

    void add_chunk(const Element& layer, const Element& chunk, const Scope& scope) {
        const std::size_t width = chunk.integer("width", 0, max_dimension);
        const std::size_t count = width * chunk.integer("height", 0, max_dimension);
        cells_ += count;
        if (cells_ > max_tile_cells) {
            layer.fail(
                fmt::format("takes the tile layers past the limit of {} cells; shrink the "
                            "map or remove layers",
                            max_tile_cells));
        }
        const std::vector<std::uint32_t> cells = decode_cells(layer, chunk, count);
        const Point first{chunk.number("x"), chunk.number("y")};
        for (std::size_t index = 0; scope.solid && index < count; ++index) {
            if ((cells[index] & tile_id_mask) != 0) {
                const std::size_t row = index / width;
                const Point cell =
                    first + Point{static_cast<double>(index % width), static_cast<double>(row)};
                add_tile(tilesets_.find(map_, cells[index], layer), cell, layer, scope);
            }
        }
    }

    void add_tile(const TileUse& use, Point cell, const Element& layer, const Scope& scope) {
        ++counts_.solid_tiles;
        const Point corner = scope.offset + cell * cell_size_;
        const bool one_way = use.tile.one_way.value_or(scope.one_way);
        if (use.tile.collision.empty()) {
            terrain_.add_cell(corner, cell_size_, one_way, layer);
            return;
        }
        for (const Shape& shape : use.in_cell(cell_size_)) {
            terrain_.add_shape(shape, corner, one_way, *use.tile.source);
        }
    }

    void add_instance(const Element& object, const Scope& scope) {
        if (object.tag != "object") {
            object.fail("is not supported in an object layer; save the map again in Tiled");
        }
        if (!object.has("template")) {
            add_object(object, map_, scope);
            return;
        }
        const Element& file = files_.follow(object, "template", "template");
        const Element* original = file.child("object");
        if (original == nullptr || original->has("template")) {
            file.fail("must hold one object that uses no template itself; save it again in Tiled");
        }
        tilesets_.add(file);
        add_object(completed(object, *original), object.has("gid") ? map_ : file, scope);
    }

    /// `id_owner` is the map or template whose tilesets the object's `gid` counts from.
    void add_object(const Element& object, const Element& id_owner, const Scope& scope) {
        std::optional<TileUse> use;
        if (object.number("gid") != 0) {
            const auto id = static_cast<std::uint32_t>(object.integer("gid", 1, UINT32_MAX));
            use.emplace(tilesets_.find(id_owner, id, object));
        }
        const std::string type(use && object.type().empty() ? use->tile.type : object.type());
        if (!type.empty()) {
            ++counts_.objects[type];
        }

        if (scope.solid) {
            ++counts_.solid_objects;
            const bool inherited = use ? use->tile.one_way.value_or(scope.one_way) : scope.one_way;
            const bool one_way = one_way_of(object).value_or(inherited);
            for (const Shape& shape :
                 use ? use->in_object(object) : std::vector{shape_of(object)}) {
                terrain_.add_shape(place(shape, object), scope.offset, one_way, object);
            }
        } else if (!type.empty()) {
            const Shape shape = place(use ? use->frame(object) : shape_of(object), object);
            const auto target = object.properties.find("target");
            level_.markers.push_back(
                {.type = type,
                 .position = terrain_.to_metres(bottom_centre(shape) + scope.offset, object),
                 .name = target == object.properties.end() ? std::string(object.text("name"))
                                                           : target->second});
        }
    }

    Files& files_;
    const Element& map_;
    const ImportSettings& settings_;
    LevelSource& level_;
    Point cell_size_;
    Tilesets tilesets_;
    Terrain terrain_;
    TiledCounts counts_;
    std::size_t cells_ = 0;
};

}  // namespace

Point cell_size_of(const Element& map) {
    if (map.has("orientation") && map.text("orientation") != "orthogonal") {
        map.fail(fmt::format("orientation \"{}\" is not supported; make the map orthogonal",
                             excerpt(map.text("orientation"))));
    }
    return {static_cast<double>(map.integer("tilewidth", 1, max_cell_pixels)),
            static_cast<double>(map.integer("tileheight", 1, max_cell_pixels))};
}

std::vector<std::string> layer_names(const Element& map) {
    std::vector<std::string> names;
    collect_names(map, "", names);
    return names;
}

TiledCounts import_map(Files& files, const Element& map, const ImportSettings& settings,
                       LevelSource& level) {
    return Importer(files, map, settings, level).run();
}

}  // namespace tactus::detail::tiled
