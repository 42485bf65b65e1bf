// Reading Tiled's JSON files (.tmj, .tsj, .tj, .json) as elements, in old and new layouts.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <tactus/control/maps/tiled/element.hpp>
#include <tactus/control/maps/tiled/limits.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail::tiled {
namespace {

using Json = nlohmann::json;

/// Checked before parsing, because the parser would first build all of a file of brackets.
void check_limits(std::string_view text, const Element& origin) {
    int depth = 0;
    int objects = 0;
    bool quoted = false;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char letter = text[index];
        if (letter == '\\') {
            ++index;
        } else if (letter == '"') {
            quoted = !quoted;
        } else if (!quoted && (letter == ']' || letter == '}')) {
            --depth;
        } else if (!quoted && (letter == '[' || letter == '{') && ++depth > max_nesting) {
            origin.fail(fmt::format("is nested more than {} deep; use fewer groups", max_nesting));
        } else if (!quoted && letter == '{' && ++objects > max_elements) {
            origin.fail(fmt::format("passes the limit of {} objects; split the map", max_elements));
        }
    }
}

std::string spelling_of(const Json& value) {
    if (value.is_number_unsigned()) {
        return std::to_string(value.get<std::uint64_t>());
    }
    return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string member_of(const Json& object, const char* key) {
    return object.contains(key) ? spelling_of(object[key]) : "";
}

/// Before Tiled 1.2, properties were an object and not a list.
Element::Values properties_of(const Json& list) {
    Element::Values properties;
    for (const auto& [key, entry] : list.items()) {
        if (list.is_object()) {
            properties[key] = spelling_of(entry);
        } else {
            properties[member_of(entry, "name")] = member_of(entry, "value");
        }
    }
    return properties;
}

Element read_object(const Json& object, std::string_view tag, const Element& parent);

void read_list(Element& element, const std::string& key, const Json& list) {
    const std::string_view tag = std::string_view(key).substr(0, key.size() - 1);
    for (const auto& [index, entry] : list.items()) {
        Element child = read_object(entry, tag, element);
        if (tag == "layer") {
            // A layer's `type` is its kind, and not its class.
            child.tag = child.text("type") == "tilelayer" ? "layer" : child.text("type");
            child.attributes.erase("type");
        } else if (list.is_object()) {
            // Before Tiled 1.2, tiles were keyed by id.
            child.attributes.emplace("id", index);
        }
        element.children.push_back(std::move(child));
    }
}

void read_member(Element& element, const std::string& key, const Json& value) {
    if (key == "properties") {
        element.properties = properties_of(value);
    } else if (key == "tileproperties") {
        for (const auto& [id, list] : value.items()) {
            element.children.push_back(
                {"tile", {{"id", id}}, properties_of(list), {}, {}, element.file});
        }
    } else if (key == "layers" || key == "tilesets" || key == "tiles" || key == "objects" ||
               key == "chunks") {
        read_list(element, key, value);
    } else if (key == "data") {
        for (const Json& id : value) {
            element.data += spelling_of(id) + (value.is_array() ? "," : "");
        }
    } else if (key == "polygon" || key == "polyline") {
        std::string points;
        for (const Json& point : value) {
            points += fmt::format("{},{} ", member_of(point, "x"), member_of(point, "y"));
        }
        element.children.push_back({key, {{"points", points}}, {}, {}, {}, element.file});
    } else if (key == "point" || key == "ellipse" || key == "capsule") {
        if (value != false) {
            element.children.push_back({.tag = key, .file = element.file});
        }
    } else if (value.is_object() && !key.ends_with("propertytypes")) {
        element.children.push_back(read_object(value, key, element));
    } else {
        element.attributes[key] = spelling_of(value);
    }
}

Element read_object(const Json& object, std::string_view tag, const Element& parent) {
    if (!object.is_object()) {
        parent.fail(fmt::format("has a {} that is not a JSON object; save it again in Tiled", tag));
    }
    Element element{.tag = std::string(tag), .file = parent.file};
    for (const auto& [key, value] : object.items()) {
        if (!value.is_null()) {
            read_member(element, key, value);
        }
    }
    return element;
}

/// Old files do not say what they are.
std::string root_tag(const Json& root) {
    if (root.contains("layers")) {
        return "map";
    }
    if (root.contains("object")) {
        return "template";
    }
    if (root.contains("type")) {
        return member_of(root, "type");
    }
    return root.contains("tilewidth") ? "tileset" : "JSON";
}

}  // namespace

Element parse_json(std::string_view text, const Element& origin) {
    check_limits(text, origin);
    try {
        const Json root = Json::parse(text);
        Element element = read_object(root, root_tag(root), origin);
        element.attributes.erase("type");
        return element;
    } catch (const Json::exception& error) {
        std::string_view reason = error.what();
        reason.remove_prefix(reason.find(' ') + 1);
        origin.fail(fmt::format("is not valid JSON ({}); save it again in Tiled",
                                printable(reason.substr(0, reason.find(';')))));
    }
}

}  // namespace tactus::detail::tiled
