#include <sstream>

#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/library.hpp>
#include <tactus/control/support/toml/toml_writer.hpp>

namespace tactus::detail {
namespace {

toml::table toml_table_of(const ConfigValue& table);

/// Adds the value to the end of `list`. A date has no content, and is left out.
void append_toml(const ConfigValue& value, toml::array& list) {
    std::visit(
        [&]<class Content>(const Content& content) {
            if constexpr (std::is_same_v<Content, ConfigValue::Table>) {
                list.push_back(toml_table_of(value));
            } else if constexpr (std::is_same_v<Content, ConfigValue::List>) {
                toml::array items;
                for (const ConfigValue& item : value.children()) {
                    append_toml(item, items);
                }
                list.push_back(std::move(items));
            } else if constexpr (!std::is_same_v<Content, ConfigValue::Date>) {
                list.push_back(content);
            }
        },
        value.content);
}

toml::table toml_table_of(const ConfigValue& table) {
    toml::table result;
    for (const ConfigValue& value : table.children()) {
        toml::array converted;
        append_toml(value, converted);
        for (toml::node& node : converted) {
            result.insert(value.key, std::move(node));
        }
    }
    return result;
}

}  // namespace

std::string to_toml(const ConfigValue& table) {
    std::stringstream document;
    document << toml::toml_formatter(toml_table_of(table),
                                     toml::format_flags::allow_unicode_strings);
    // toml++ leaves some control characters in strings as they are. TOML reads their escapes.
    std::string text;
    for (std::string line; std::getline(document, line);) {
        text += printable(line) + '\n';
    }
    return text;
}

}  // namespace tactus::detail
