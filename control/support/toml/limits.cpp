#include <algorithm>

#include <tactus/control/support/toml/limits.hpp>

namespace tactus::detail {
namespace {

/// The length of the TOML string that `text` starts with, or all of `text` if it is never closed.
std::size_t quoted_size(std::string_view text) {
    const char quote = text.front();
    const bool is_multiline = text.starts_with(std::string(3, quote));
    const std::string_view delimiter = text.substr(0, is_multiline ? 3 : 1);
    std::size_t end = delimiter.size();
    while (end < text.size() && !text.substr(end).starts_with(delimiter)) {
        end += quote == '"' && text[end] == '\\' ? 2 : 1;
    }
    // A multi-line string may end in quotes of its own, just before the closing three.
    return std::min(is_multiline ? text.find_first_not_of(quote, end) : end + 1, text.size());
}

}  // namespace

std::optional<std::size_t> blank_comments_and_find_deep_key(std::string& text) {
    int dots = 0;
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
        const char letter = text[offset];
        if (letter == '"' || letter == '\'') {
            offset += quoted_size(std::string_view(text).substr(offset)) - 1;
        } else if (letter == '#') {
            const std::size_t size = std::min(text.find('\n', offset), text.size()) - offset;
            text.replace(offset, size, size, ' ');
        } else if (letter == '=' || letter == ',' || letter == '\n') {
            dots = 0;
        } else if (letter == '.' && ++dots > max_config_nesting) {
            return offset;
        }
    }
    return std::nullopt;
}

}  // namespace tactus::detail
