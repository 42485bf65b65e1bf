#include <algorithm>
#include <cctype>
#include <span>
#include <vector>

#include <fmt/core.h>

#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/library.hpp>
#include <tactus/control/support/toml/limits.hpp>
#include <tactus/control/support/toml/syntax_error.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view digits = "0123456789";

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool starts_with_any(std::string_view text, std::string_view characters) {
    return !text.empty() && contains(characters, text.substr(0, 1));
}

bool starts_with_letter(std::string_view text) {
    return !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0;
}

std::string_view before_any(std::string_view text, std::string_view characters) {
    return text.substr(0, text.find_first_of(characters));
}

/// For a value that starts like a number, and then goes on with `tail`.
std::string fix_for_number(std::string_view value, std::string_view tail) {
    if (tail.starts_with(',') && starts_with_any(tail.substr(1), digits)) {
        return "write a decimal point and no other separator, as in 0.5 or 1000";
    }
    if (tail.starts_with(',')) {
        return "remove the comma, or put a list in [brackets]";
    }
    if (tail == "%") {
        return "write a share as a number, as in 0.05 for 5%";
    }
    if (tail.empty() && std::ranges::count(value, '.') <= 1) {
        return "write a number as in 5 or 0.5: no leading zeros, a digit on each side of the "
               "point, and at most 18 digits";
    }
    if (starts_with_letter(trimmed(tail))) {
        return fmt::format("write a number without its unit, or text in quotes: \"{}\"",
                           excerpt(value));
    }
    return fmt::format("put text in quotes: \"{}\"", excerpt(value));
}

std::string fix_for_value(std::string_view value) {
    if (value.starts_with('"') && contains(value, "\\")) {
        return std::string(backslash_fix);
    }
    if (starts_with_any(value, "\"'")) {
        return "close the text with the straight quote that opened it, and start any comment with "
               "#";
    }
    if (value.starts_with('[') && contains(value, "}") && !contains(value, "{")) {
        return "the brackets do not match, so close the list with ]";
    }
    if (value.starts_with('[')) {
        return "write a list as in [1, 2] or [\"a\", \"b\"]";
    }
    if (value.starts_with('{')) {
        return "write an inline table on one line, as in { a = 1, b = \"text\" }";
    }
    if (value.empty()) {
        return "give a value after the =, or remove the line";
    }
    const std::string word = lower_case(value);
    if (word == "true" || word == "yes" || word == "on") {
        return "write true, in lower case";
    }
    if (word == "false" || word == "no" || word == "off") {
        return "write false, in lower case";
    }
    if (value.ends_with(';') || contains(value, " //") || contains(value, " ;")) {
        return "end the line after the value, and start any comment with #";
    }
    const std::size_t number_size =
        std::min(value.find_first_not_of("+-._0123456789"), value.size());
    if (before_any(value, digits).size() < number_size) {
        return fix_for_number(value, value.substr(number_size));
    }
    const char quote = contains(value, "\\") ? '\'' : '"';
    return fmt::format("put text in quotes: {0}{1}{0}", quote, excerpt(value));
}

/// Advice on the first character outside ASCII, if it comes before any quote. Otherwise empty.
std::string fix_for_stray_character(std::string_view line) {
    line = before_any(line, "\"'");
    const auto stray = std::ranges::find_if(line, [](unsigned char byte) { return byte >= 0x7f; });
    if (stray == line.end()) {
        return "";
    }
    const char32_t code = first_character({stray, line.end()}).code;
    if (code >= U'‘' && code <= U'‟') {
        return "curly quotes are not TOML, so retype them as straight quotes (\")";
    }
    return fmt::format("U+{:04X} may be invisible, so retype the line, and put any text in quotes",
                       static_cast<std::uint32_t>(code));
}

/// The name in a line such as "[tick]" or "[[event]]". Empty for any other line.
std::string_view header_name(std::string_view line) {
    if (!line.starts_with('[') || !line.ends_with(']') || contains(line, ",")) {
        return {};
    }
    return trimmed(before_any(line.substr(line.find_first_not_of('[')), "]"));
}

/// The key in a line such as "rate = 5". Empty for any other line.
std::string_view key_name(std::string_view line) {
    const std::string_view key = before_any(line, "=[{");
    return line.substr(key.size()).starts_with('=') ? trimmed(key) : std::string_view{};
}

bool is_valid_toml(std::string_view text) {
    try {
        static_cast<void>(toml::parse(text));
        return true;
    } catch (const toml::parse_error&) {
        return false;
    }
}

/// The header, or the key with its value, that an error is in. It is found by the look of the
/// lines, which is enough for a message.
struct Statement {
    std::size_t line = 1;
    std::string_view first_line;
    std::string_view last_line;  ///< The line with the error.
    std::string name;            ///< Dotted, as in "tick.rate".
};

Statement statement_at(std::size_t error_line, std::string_view text) {
    std::vector<std::string_view> lines;
    std::string_view before;
    for (std::size_t start = 0;
         (lines.empty() || lines.size() < error_line) && start < text.size();) {
        const std::string_view line = before_any(text.substr(start), "\n");
        lines.push_back(trimmed(line));
        before = text.substr(0, start);
        start += line.size() + 1;
    }
    // If the lines before the error are not TOML by themselves, a value runs on from one of them.
    std::size_t index = lines.size() - 1;
    if (!is_valid_toml(before)) {
        do {
            --index;
        } while (index > 0 && key_name(lines[index]).empty());
    }

    const std::string_view key = key_name(lines[index]);
    std::string_view table = header_name(lines[index]);
    for (const std::string_view line : std::span(lines).first(key.empty() ? 0 : index)) {
        table = header_name(line).empty() ? table : header_name(line);
    }
    return {index + 1, lines[index], lines.back(),
            fmt::format("{}{}{}", table, table.empty() || key.empty() ? "" : ".", key)};
}

std::string likely_fix(const Statement& statement, std::string_view problem) {
    const std::string_view line = statement.first_line;
    if (std::string fix = fix_for_stray_character(statement.last_line); !fix.empty()) {
        return fix;
    }
    if (contains(problem, "escape sequence") || contains(problem, "hex digit")) {
        return std::string(backslash_fix);
    }
    if (line.starts_with('[') && contains(problem, "bare key")) {
        return "this header does not start with a name, so write it as [table] or [[table]]";
    }
    if (key_name(line).empty() || contains(problem, "expected '='")) {
        return "write each line as key = value, [table] or # comment, with no spaces in a key";
    }
    return fix_for_value(trimmed(line.substr(line.find('=') + 1)));
}

}  // namespace

void report_syntax_error(const TomlSyntaxError& error, std::string_view text) {
    const std::string_view problem = error.problem;
    const Statement statement = statement_at(error.place.line, text);
    if (problem == too_deep_message || contains(problem, "nested value depth")) {
        error.place.fail(statement.name, too_deep_message);
    }
    if (contains(problem, "cannot redefine") || contains(problem, "cannot insert")) {
        error.place.fail(
            statement.name,
            statement.first_line.starts_with('[')
                ? "is given twice; merge the two, or head each item of a list with [[name]]"
                : "is given twice; remove one of the two");
    }
    const std::string fix = likely_fix(statement, problem);
    if (contains(problem, "end-of-file")) {
        const ConfigPlace start{error.place.file, statement.line};
        start.fail(statement.name, "this value is never closed; " + fix);
    }
    // A list that is never closed is only noticed some lines on.
    const std::string start = statement.line < error.place.line
                                  ? fmt::format(" (the value starts on line {})", statement.line)
                                  : "";
    error.place.fail(statement.name, fmt::format("{}{}; {}", problem, start, fix));
}

}  // namespace tactus::detail
