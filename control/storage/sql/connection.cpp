#include <algorithm>

#include <tactus/control/storage/sql/connection.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail::sql {

std::string_view storable(std::string_view text, std::string& spare) {
    if (std::ranges::all_of(text, [](char byte) { return static_cast<signed char>(byte) > 0; })) {
        return text;
    }
    spare.clear();
    while (!text.empty()) {
        const Utf8Character next = first_character(text);
        spare += next.code == 0 ? "\uFFFD" : text.substr(0, next.size);
        text.remove_prefix(std::max<std::size_t>(next.size, 1));
    }
    return spare;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

}  // namespace tactus::detail::sql
