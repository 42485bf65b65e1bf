#include <fmt/format.h>

#include <tactus/control/http/url.hpp>
#include <tactus/control/storage/history/tags.hpp>

namespace tactus::detail {

std::optional<Tags> tags_from(std::vector<std::string> words) {
    const auto is_tag = [](const std::string& word) {
        return !word.empty() && word.size() <= max_tag_bytes && is_visible_ascii(word) &&
               word.find(',') == std::string::npos;
    };
    if (words.size() > max_tags || !std::ranges::all_of(words, is_tag)) {
        return {};
    }
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    return words;
}

std::string joined_tags(const Tags& tags) {
    return fmt::to_string(fmt::join(tags, ","));
}

std::vector<std::string> split_tags(std::string_view text) {
    std::vector<std::string> words;
    for (std::size_t start = 0; !text.empty() && start <= text.size();) {
        const std::size_t end = std::min(text.find(',', start), text.size());
        words.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
    return words;
}

}  // namespace tactus::detail
