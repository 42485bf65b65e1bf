// One part of a Tiled file, in a shape that is the same for XML and JSON.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace tactus::detail::tiled {

/// Tags are those of TMX. As in JSON, a layer itself holds its encoding and its data or chunks.
struct Element {
    using Values = std::map<std::string, std::string, std::less<>>;

    std::string tag;
    Values attributes;
    Values properties;  ///< The custom ones.
    std::string data;   ///< Tile ids, in CSV or base64.
    std::vector<Element> children;

    std::shared_ptr<const std::filesystem::path> file;
    int line = 0;  ///< 0 in JSON, whose parser keeps none.

    bool has(std::string_view attribute) const { return attributes.contains(attribute); }

    /// Empty if absent.
    std::string_view text(std::string_view attribute) const;

    double number(std::string_view attribute, double fallback = 0) const;

    /// Must be present.
    std::int64_t integer(std::string_view attribute, std::int64_t min, std::int64_t max) const;

    /// Tiled has called this both `type` and `class`.
    std::string_view type() const { return text(text("class").empty() ? "type" : "class"); }

    /// The file that an attribute names.
    std::filesystem::path path(std::string_view attribute) const;

    /// Null if there is none.
    const Element* child(std::string_view child_tag) const;

    /// Throws an InputError that names the file and this element.
    [[noreturn]] void fail(std::string_view problem_and_fix) const;
};

/// A finite number, or a failure of `owner` that names `what`.
double parse_number(const Element& owner, std::string_view what, std::string_view text);

/// `origin` holds only the file, which every element inherits.
Element parse_xml(std::string_view text, const Element& origin);
Element parse_json(std::string_view text, const Element& origin);

}  // namespace tactus::detail::tiled
