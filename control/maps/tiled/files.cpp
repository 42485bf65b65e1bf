#include <fmt/core.h>

#include <tactus/control/maps/tiled/files.hpp>
#include <tactus/control/maps/tiled/limits.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text_file.hpp>

namespace tactus::detail::tiled {

const Element& Files::open(const std::filesystem::path& path, std::string_view tag) {
    auto found = roots_.find(path);
    if (found == roots_.end()) {
        found = roots_.emplace(path, read(path)).first;
    }
    const Element& root = found->second;
    if (root.tag != tag) {
        root.fail(fmt::format("is not a Tiled {0}; name a {0} file", tag));
    }
    return root;
}

const Element& Files::follow(const Element& referrer, std::string_view attribute,
                             std::string_view tag) {
    try {
        return open(referrer.path(attribute), tag);
    } catch (const InputError& error) {
        referrer.fail(error.what());
    }
}

Element Files::read(const std::filesystem::path& path) {
    const Element origin{.file = std::make_shared<const std::filesystem::path>(path)};
    const std::string text = read_text_file(path, max_source_bytes);
    bytes_ += text.size();
    if (bytes_ > max_source_bytes) {
        origin.fail(
            fmt::format("takes the map's files past the limit of {} bytes; compress the "
                        "tile layers",
                        max_source_bytes));
    }
    const std::size_t start = text.find_first_not_of(" \t\n");
    if (start == std::string::npos || (text[start] != '<' && text[start] != '{')) {
        origin.fail("is neither XML nor JSON; save it from Tiled in one of those formats");
    }
    return text[start] == '<' ? parse_xml(text, origin) : parse_json(text, origin);
}

}  // namespace tactus::detail::tiled
