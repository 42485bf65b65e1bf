#include <algorithm>
#include <charconv>
#include <cstdint>
#include <numeric>
#include <vector>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// Includes the characters that break a line or reverse its direction, which can forge a log.
bool is_control(char32_t code) {
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

std::string escape(char32_t code) {
    switch (code) {
        case '\n': return "\\n";
        case '\r': return "\\r";
        case '\t': return "\\t";
        default: return fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
    }
}

/// How many insertions, deletions, changes and swaps of adjacent bytes turn `from` into `to`.
std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> two_back(to.size() + 1);
    std::vector<std::size_t> previous(to.size() + 1);
    std::vector<std::size_t> current(to.size() + 1);
    std::iota(current.begin(), current.end(), 0);
    for (std::size_t row = 1; row <= from.size(); ++row) {
        two_back.swap(previous);
        previous.swap(current);
        current[0] = row;
        for (std::size_t column = 1; column <= to.size(); ++column) {
            const std::size_t change = from[row - 1] == to[column - 1] ? 0 : 1;
            current[column] = std::min(
                {previous[column] + 1, current[column - 1] + 1, previous[column - 1] + change});
            if (row > 1 && column > 1 && from[row - 1] == to[column - 2] &&
                from[row - 2] == to[column - 1]) {
                current[column] = std::min(current[column], two_back[column - 2] + 1);
            }
        }
    }
    return current.back();
}

/// The word in lower case with `_` between its parts. Case and separators are the commonest typos,
/// so they do not count towards the distance between two words.
std::string folded(std::string_view word) {
    std::string result = lower_case(word);
    std::ranges::replace(result, '-', '_');
    std::ranges::replace(result, ' ', '_');
    return result;
}

/// True for `rtt` in `rtt_ms`, and for `players` in `max_players`.
bool is_end_word(const std::string& part, const std::string& whole) {
    return whole.starts_with(part + '_') || whole.ends_with('_' + part);
}

}  // namespace

Utf8Character first_character(std::string_view text) {
    rapidjson::MemoryStream bytes(text.data(), text.size());
    unsigned code = 0;
    if (!rapidjson::UTF8<>::Decode(bytes, &code)) {
        return {};
    }
    return {code, bytes.Tell()};
}

std::string valid_utf8(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::size_t size = first_character(text).size;
        result += size == 0 ? "\uFFFD" : text.substr(0, size);
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return result;
}

std::string lower_case(std::string_view text) {
    std::string result{text};
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return result;
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
    std::uint64_t value = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), value, base);
    return error == std::errc{} && stop == text.end() ? std::optional(value) : std::nullopt;
}

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto [code, size] = first_character(text);
        if (size == 0) {
            result += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text.front()));
        } else if (is_control(code)) {
            result += escape(code);
        } else {
            result += text.substr(0, size);
        }
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return result;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t max_bytes = 80;
    std::size_t end = 0;
    while (end < std::min(text.size(), max_bytes)) {
        end += std::max<std::size_t>(first_character(text.substr(end)).size, 1);
    }
    return printable(text.substr(0, end)) + (end < text.size() ? "..." : "");
}

std::string string_literal(std::string_view text) {
    return printable(dump_json(text));
}

std::optional<std::string> nearest(std::string_view word, std::span<const std::string> candidates) {
    constexpr std::size_t max_word_bytes = 256;  // Comparing is quadratic, and no name is so long.
    if (word.size() > max_word_bytes) {
        return std::nullopt;
    }
    const std::string typed = folded(word);
    std::optional<std::string> best;
    std::size_t best_distance = SIZE_MAX;
    for (const std::string& candidate : candidates) {
        const std::string meant = folded(candidate);
        const std::size_t distance = edit_distance(typed, meant);
        const std::size_t longer = std::max(typed.size(), meant.size());
        const bool close = distance <= (longer == 2 ? 1 : longer / 3) ||
                           is_end_word(typed, meant) || is_end_word(meant, typed);
        if (close && distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

}  // namespace tactus::detail
