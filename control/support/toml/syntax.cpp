#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/core.h>

#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/syntax.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view backslash_fix =
    "a backslash in double quotes starts an escape, so write a path with / or in 'single quotes'";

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

/// "C:\new\tiles" is valid TOML, with a line break and a tab in it, and never what was meant.
bool starts_with_drive(std::string_view text) {
    return starts_with_letter(text) && text.substr(1).starts_with(":\\") &&
           !starts_with_any(text.substr(3), "\\\"");
}

std::string explain_stray_character(char32_t code) {
    if (code >= U'‘' && code <= U'‟') {
        return "curly quotes are not TOML; retype them as straight quotes (\")";
    }
    return fmt::format(
        "unexpected character U+{:04X}, which may be invisible; retype the line, and put any text "
        "in quotes",
        static_cast<std::uint32_t>(code));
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
    if (starts_with_any(value, "\"'")) {
        return "close the text with the quote that opened it, and start any comment with #";
    }
    if (value.starts_with('[')) {
        return "write a list as in [1, 2] or [\"a\", \"b\"]";
    }
    if (value.starts_with('{')) {
        return "write an inline table on one line, as in { a = 1, b = \"text\" }";
    }
    value = trimmed(before_any(value, "#"));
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

}  // namespace

TomlScreen::TomlScreen(std::string_view text, ConfigPlace start)
    : rest_(text), place_(std::move(start)), statements_(1) {
    while (!rest_.empty()) {
        if (starts_with_any(rest_, " \t\n")) {
            keep(1);
        } else if (rest_.starts_with('#')) {
            skip_comment();
        } else {
            scan_statement();
        }
    }
    screened_ += '\n';
}

void TomlScreen::scan_statement() {
    const std::string_view line = before_any(rest_, "\n");
    const bool is_header = line.starts_with('[');
    Statement& statement = statements_.emplace_back(Statement{.line = place_.line});
    in_key_ = true;
    depth_ = is_header ? 0 : table_depth_;
    if (is_header) {
        scan_header();
    } else if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
        statement.key = trimmed(line.substr(0, equals));
        statement.value = trimmed(line.substr(equals + 1));
    }
    statement.table = is_header || !statement.key.empty() ? table_ : "";

    while (!rest_.empty() && !(rest_.starts_with('\n') && open_.empty())) {
        if (rest_.starts_with('#')) {
            skip_comment();
        } else if (starts_with_any(rest_, "\"'")) {
            scan_string();
        } else {
            scan_symbol();
        }
    }
    if (is_header) {
        table_depth_ = depth_;
    }
}

/// Takes the opening brackets. toml++ 3.3 assumes, unchecked, that a name follows them.
void TomlScreen::scan_header() {
    keep(rest_.starts_with("[[") ? 2 : 1);
    deepen();
    table_ = trimmed(before_any(rest_, "]#\n"));
    if (!starts_with_letter(table_) && !starts_with_any(table_, "0123456789_-\"'")) {
        fail_here("this header does not start with a name; write it as [table] or [[table]]");
    }
}

void TomlScreen::scan_string() {
    const char quote = rest_.front();
    const bool has_escapes = quote == '"';
    const bool is_multiline = rest_.starts_with(std::string(3, quote));
    const std::string delimiter(is_multiline ? 3 : 1, quote);
    keep(delimiter.size());
    if (has_escapes && starts_with_drive(rest_)) {
        fail_here(fmt::format("this Windows path would be misread; {}", backslash_fix));
    }
    while (!rest_.starts_with(delimiter)) {
        if (rest_.empty() || (rest_.starts_with('\n') && !is_multiline)) {
            const std::string_view fix = has_escapes && screened_.ends_with("\\\"")
                                             ? backslash_fix
                                             : "end it with the straight quote that opened it";
            fail_here(fmt::format("a quote is never closed; {}", fix));
        }
        const bool is_escape = has_escapes && rest_.starts_with('\\');
        keep(is_escape && starts_with_any(rest_.substr(1), "\\\"") ? 2 : 1);
    }
    keep(delimiter.size());
    // Up to two quotes just before the closing three belong to the text.
    for (int extra = 0; is_multiline && extra < 2 && rest_.starts_with(quote); ++extra) {
        keep(1);
    }
}

void TomlScreen::scan_symbol() {
    const char32_t symbol = first_character(rest_).code;
    if (symbol >= 0x7f || (symbol != 0 && symbol < ' ' && symbol != '\t' && symbol != '\n')) {
        fail_here(explain_stray_character(symbol));
    }
    if (symbol == '.' && in_key_) {
        deepen();
    } else if (symbol == '=') {
        in_key_ = false;
    } else if (symbol == '[' || symbol == '{') {
        deepen();
        open_.push_back({symbol == '[' ? ']' : '}', depth_});
        in_key_ = symbol == '{';
    } else if (symbol == ',' && !open_.empty()) {
        depth_ = open_.back().depth;
        in_key_ = open_.back().closer == '}';
    } else if ((symbol == ']' || symbol == '}') && !open_.empty()) {
        // toml++ 3.3 assumes, unchecked, that no brace stands where a list's next item should.
        if (!rest_.starts_with(open_.back().closer)) {
            fail_here(fmt::format("the brackets do not match; close with {}", open_.back().closer));
        }
        open_.pop_back();
    }
    keep(1);
}

void TomlScreen::deepen() {
    if (++depth_ > max_config_nesting) {
        fail_here(fmt::format("tables and lists nest more than {} deep; flatten them",
                              max_config_nesting));
    }
}

void TomlScreen::skip_comment() {
    rest_.remove_prefix(before_any(rest_, "\n").size());
}

/// Passes `count` characters on to the parser.
void TomlScreen::keep(std::size_t count) {
    for (; count > 0; --count) {
        const auto [code, size] = first_character(rest_);
        if (size == 0) {
            fail_here("this line is not UTF-8; save the file as UTF-8 text");
        }
        place_.line += code == '\n' ? 1 : 0;
        screened_ += rest_.substr(0, size);
        rest_.remove_prefix(size);
    }
}

const TomlScreen::Statement& TomlScreen::statement_at(std::size_t line) const {
    const auto after = std::ranges::upper_bound(statements_, line, {}, &Statement::line);
    return after == statements_.begin() ? *after : *std::prev(after);
}

std::string TomlScreen::Statement::name() const {
    return fmt::format("{}{}{}", table, table.empty() || key.empty() ? "" : ".", key);
}

void TomlScreen::fail_here(std::string_view problem_and_fix) const {
    // At the end of the file, the place to look is where the unfinished statement began.
    const Statement& statement = statements_.back();
    const ConfigPlace place{place_.file, rest_.empty() ? statement.line : place_.line};
    place.fail(statement.name(), problem_and_fix);
}

void TomlScreen::fail(std::size_t line, std::string_view problem) const {
    const Statement& statement = statement_at(line);
    std::string fix;
    if (contains(problem, "cannot redefine") || contains(problem, "cannot insert")) {
        problem = "is given twice";
        fix = statement.key.empty() ? "merge the two, or head each item of a list with [[name]]"
                                    : "remove one of the two";
    } else if (contains(problem, "end-of-file")) {
        line = statement.line;
        problem = "the file ends inside this value";
        fix = fix_for_value(statement.value);
    } else if (contains(problem, "escape sequence") || contains(problem, "hex digit")) {
        fix = backslash_fix;
    } else if (statement.key.empty() || contains(problem, "expected '='")) {
        fix = "write each line as key = value, [table] or # comment, with no spaces in a key";
    } else {
        fix = fix_for_value(statement.value);
    }
    // A list that is never closed is only noticed some lines on.
    const std::string start =
        statement.line < line ? fmt::format(" (the value starts on line {})", statement.line) : "";
    ConfigPlace{place_.file, line}.fail(statement.name(),
                                        fmt::format("{}{}; {}", problem, start, fix));
}

}  // namespace tactus::detail
