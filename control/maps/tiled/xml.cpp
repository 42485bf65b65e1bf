// Reading Tiled's XML files (.tmx, .tsx, .tx) as elements.
#include <algorithm>

#include <fmt/core.h>
#include <pugixml.hpp>

#include <tactus/control/maps/tiled/element.hpp>
#include <tactus/control/maps/tiled/limits.hpp>

namespace tactus::detail::tiled {
namespace {

class XmlReader {
public:
    XmlReader(std::string_view text, const Element& origin) : text_(text), origin_(origin) {}

    /// An empty element at a byte offset. Offsets must not decrease.
    Element element_at(std::ptrdiff_t offset) {
        const std::string_view passed = text_.substr(counted_, offset - counted_);
        line_ += static_cast<int>(std::ranges::count(passed, '\n'));
        counted_ += passed.size();
        return {.file = origin_.file, .line = line_};
    }

    Element read(pugi::xml_node node, int depth) {
        Element element = element_at(node.offset_debug());
        element.tag = node.name();
        if (depth > max_nesting) {
            element.fail(fmt::format("is nested more than {} deep; use fewer groups", max_nesting));
        }
        if (++elements_ > max_elements) {
            element.fail(
                fmt::format("passes the limit of {} elements; split the map", max_elements));
        }
        read_into(element, node, depth);
        return element;
    }

private:
    void read_into(Element& element, pugi::xml_node node, int depth) {
        for (const pugi::xml_attribute attribute : node.attributes()) {
            element.attributes.emplace(attribute.name(), attribute.value());
        }
        const bool holds_tiles = element.tag == "layer" || element.tag == "chunk";
        for (const pugi::xml_node child : node.children()) {
            const std::string_view tag = child.name();
            if (child.type() != pugi::node_element) {
                element.data += child.value();
            } else if (tag == "properties") {
                read_properties(element, child);
            } else if (tag == "data" && std::string_view(node.name()) == "layer") {
                read_into(element, child, depth + 1);
            } else if (tag == "tile" && holds_tiles) {
                element.data += child.attribute("gid").as_string("0");
                element.data += ',';
            } else if (tag == "image") {
                element.attributes.emplace("imagewidth", child.attribute("width").as_string("0"));
                element.attributes.emplace("imageheight", child.attribute("height").as_string("0"));
            } else {
                element.children.push_back(read(child, depth + 1));
            }
        }
    }

    static void read_properties(Element& element, pugi::xml_node list) {
        for (const pugi::xml_node property : list.children("property")) {
            element.properties[property.attribute("name").value()] =
                property.attribute("value").as_string(property.child_value());
        }
    }

    std::string_view text_;
    const Element& origin_;
    std::size_t counted_ = 0;
    int line_ = 1;
    int elements_ = 0;
};

}  // namespace

Element parse_xml(std::string_view text, const Element& origin) {
    XmlReader reader(text, origin);
    pugi::xml_document document;
    const pugi::xml_parse_result result =
        document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!result) {
        reader.element_at(result.offset)
            .fail(
                fmt::format("is not valid XML ({}); save it again in Tiled", result.description()));
    }
    return reader.read(document.document_element(), 1);
}

}  // namespace tactus::detail::tiled
