#include <algorithm>
#include <vector>

#include <toml++/toml.h>

#include <tactus/control/support/toml/syntax.hpp>
#include <tactus/control/support/toml/toml_reader.hpp>

namespace tactus::detail {
namespace {

void convert(const toml::node& node, const ConfigPlace& parent, ConfigValue& value);

/// toml++ keeps a table's keys in alphabetical order, and users think in the file's.
void convert_entries(const toml::table& table, ConfigValue& value) {
    std::vector<const toml::key*> keys;
    for (const auto& [key, node] : table) {
        keys.push_back(&key);
    }
    std::ranges::sort(keys, std::less{}, [](const toml::key* key) { return key->source().begin; });
    for (const toml::key* key : keys) {
        convert(*table.get(key->str()), value.place, value.entry(key->str()));
    }
}

void convert(const toml::node& node, const ConfigPlace& parent, ConfigValue& value) {
    value.place = {parent.file, std::max<std::size_t>(node.source().begin.line, 1)};
    if (const auto* table = node.as_table()) {
        convert_entries(*table, value);
    } else if (const auto* list = node.as_array()) {
        value.content = ConfigValue::List{};
        for (const toml::node& item : *list) {
            convert(item, value.place, value.append());
        }
    } else if (const auto* flag = node.as_boolean()) {
        value.content = flag->get();
    } else if (const auto* integer = node.as_integer()) {
        value.content = integer->get();
    } else if (const auto* number = node.as_floating_point()) {
        value.content = number->get();
    } else if (const auto* text = node.as_string()) {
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

void read_toml(std::string_view text, const std::string& file_name, ConfigValue& root) {
    const ConfigPlace start{std::make_shared<const std::string>(file_name)};
    const TomlScreen screen{text, start};
    try {
        convert(toml::parse(screen.screened()), start, root);
    } catch (const toml::parse_error& error) {
        screen.fail(error.source().begin.line, problem_of(error));
    }
}

}  // namespace tactus::detail
