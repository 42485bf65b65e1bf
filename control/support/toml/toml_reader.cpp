#include <algorithm>
#include <cctype>
#include <vector>

#include <fmt/core.h>

#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/control/support/toml/library.hpp>
#include <tactus/control/support/toml/limits.hpp>
#include <tactus/control/support/toml/syntax_error.hpp>
#include <tactus/control/support/toml/toml_reader.hpp>

namespace tactus::detail {
namespace {

/// Where in the document a value is.
struct TreePosition {
    const ConfigPlace& parent;
    std::string name;  ///< Dotted; a list's items have the list's name.
    int depth = 0;     ///< 0 for the root table.
};

/// "C:\new\tiles" is valid TOML, with a line break and a tab in it, and never what was meant.
bool is_misread_windows_path(const toml::value<std::string>& node) {
    const std::string& text = node.get();
    return text.size() > 2 && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
           text[1] == ':' && text.find_first_of("\b\t\n\f\r") == 2 &&
           node.source().begin.line == node.source().end.line;
}

void convert(const toml::node& node, const TreePosition& position, ConfigValue& value);

/// toml++ keeps a table's keys in alphabetical order. This puts them back in the file's order.
void convert_entries(const toml::table& table, const TreePosition& position, ConfigValue& value) {
    std::vector<const toml::key*> keys;
    for (const auto& [key, node] : table) {
        keys.push_back(&key);
    }
    std::ranges::sort(keys, std::less{}, [](const toml::key* key) { return key->source().begin; });
    for (const toml::key* key : keys) {
        convert(*table.get(key->str()),
                {value.place, dotted_name(excerpt(position.name), key->str()), position.depth + 1},
                value.entry(key->str()));
    }
}

void convert_items(const toml::array& list, const TreePosition& position, ConfigValue& value) {
    value.content = ConfigValue::List{};
    for (const toml::node& item : list) {
        // A [[header]] makes both a list and a table, and counts as one level.
        const bool has_header = item.is_table() && !item.as_table()->is_inline();
        convert(item, {value.place, excerpt(position.name), position.depth + (has_header ? 0 : 1)},
                value.append());
    }
}

void convert(const toml::node& node, const TreePosition& position, ConfigValue& value) {
    value.place = {position.parent.file, std::max<std::size_t>(node.source().begin.line, 1)};
    if (!node.is_value() && position.depth > max_config_nesting) {
        value.place.fail(position.name, too_deep_message);
    }
    if (const auto* table = node.as_table()) {
        convert_entries(*table, position, value);
    } else if (const auto* list = node.as_array()) {
        convert_items(*list, position, value);
    } else if (const auto* flag = node.as_boolean()) {
        value.content = flag->get();
    } else if (const auto* integer = node.as_integer()) {
        value.content = integer->get();
    } else if (const auto* number = node.as_floating_point()) {
        value.content = number->get();
    } else if (const auto* text = node.as_string()) {
        if (is_misread_windows_path(*text)) {
            value.place.fail(position.name,
                             fmt::format("this Windows path would be misread; {}", backslash_fix));
        }
        value.content = text->get();
    } else {
        value.content = ConfigValue::Date{};
    }
}

/// Drops the "Error while parsing ...: " that opens each of toml++'s messages.
std::string_view problem_of(const toml::parse_error& error) {
    const std::string_view description = error.description();
    const std::size_t colon = description.find(": ");
    return colon == std::string_view::npos ? description : description.substr(colon + 2);
}

}  // namespace

void read_toml(std::string text, const std::string& file_name, ConfigValue& root) {
    const ConfigPlace start{std::make_shared<const std::string>(file_name)};
    text += '\n';  // So that an unfinished last line gets the same error as any other.
    const std::optional<std::size_t> deep_key = blank_comments_and_find_deep_key(text);
    require_utf8(text, file_name);

    // Any earlier mistake comes first, since it may be why the later text looks like a key.
    const std::size_t safe_size = deep_key ? text.rfind('\n', *deep_key) + 1 : text.size();
    const std::string_view safe = std::string_view(text).substr(0, safe_size);
    try {
        convert(toml::parse(safe), {start}, root);
    } catch (const toml::parse_error& error) {
        if (!deep_key || !problem_of(error).ends_with("end-of-file")) {
            report_syntax_error({{start.file, error.source().begin.line}, problem_of(error)}, text);
        }
    }
    if (deep_key) {
        const std::size_t line = std::ranges::count(safe, '\n') + 1;
        report_syntax_error({{start.file, line}, too_deep_message}, text);
    }
}

}  // namespace tactus::detail
