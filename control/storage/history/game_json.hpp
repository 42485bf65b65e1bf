// A game's declared structs as JSON, in both directions. docs/history.md gives the mapping.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tactus/core/result.hpp>
#include <tactus/sim/schema/layout.hpp>

namespace tactus::detail {

/// A struct's shape, worked out once from its layout, which must outlive it.
class JsonShape {
public:
    explicit JsonShape(const Layout& layout);

    /// An object with every field.
    std::string to_json(const void* object) const;

    /// The struct's bytes. A field left out keeps its default. An unknown member, a wrong type or a
    /// value out of range is a problem, which names the field.
    Result<std::vector<std::uint8_t>> from_json(std::string_view json) const {
        return from_json(json, layout_->defaults.data());
    }

    /// The same, but a field left out keeps the value that it has in `base`.
    Result<std::vector<std::uint8_t>> from_json(std::string_view json, const void* base) const;

    struct Node {
        enum class Kind : std::uint8_t { scalar, wide, text, object, array, list };

        Kind kind = Kind::object;
        std::string name;
        /// A scalar's value, the low half of a 64-bit (`wide`) one, or a list's or text's size.
        const LeafField* leaf = nullptr;
        std::vector<Node> children;
    };

private:
    const Layout* layout_;
    Node root_;
};

}  // namespace tactus::detail
