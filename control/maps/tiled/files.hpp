// The files that make up one Tiled map, each read once.
#pragma once

#include <tactus/control/maps/tiled/element.hpp>

namespace tactus::detail::tiled {

/// Elements live as long as this does.
class Files {
public:
    /// The file's root, which must have this tag. The content tells XML from JSON.
    const Element& open(const std::filesystem::path& path, std::string_view tag);

    /// The same for a file that an attribute names. Errors also say who named it.
    const Element& follow(const Element& referrer, std::string_view attribute,
                          std::string_view tag);

private:
    Element read(const std::filesystem::path& path);

    std::map<std::filesystem::path, Element> roots_;
    std::size_t bytes_ = 0;
};

}  // namespace tactus::detail::tiled
