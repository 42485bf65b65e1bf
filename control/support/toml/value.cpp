#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/value.hpp>

namespace tactus::detail {
namespace {

bool is_bare_key(std::string_view key) {
    return !key.empty() && std::ranges::all_of(key, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    });
}

bool is_list_of_tables(const ConfigValue& value) {
    return value.is<ConfigValue::List>() && !value.children().empty() &&
           value.children().front().is<ConfigValue::Table>();
}

/// TOML gives every key to the header above it, so a table's plain values go before its tables.
void write_toml(const ConfigValue& table, std::string_view table_name, std::string& out) {
    for (const ConfigValue& value : table.children()) {
        if (!value.is<ConfigValue::Table>() && !is_list_of_tables(value)) {
            // The two formats spell numbers, strings, booleans and lists of them alike.
            out += fmt::format("{} = {}\n", dotted_name("", value.key), to_json(value));
        }
    }
    for (const ConfigValue& value : table.children()) {
        const std::string name = dotted_name(table_name, value.key);
        if (value.is<ConfigValue::Table>()) {
            out += fmt::format("\n[{}]\n", name);
            write_toml(value, name, out);
        } else if (is_list_of_tables(value)) {
            for (const ConfigValue& item : value.children()) {
                out += fmt::format("\n[[{}]]\n", name);
                write_toml(item, name, out);
            }
        }
    }
}

}  // namespace

void ConfigPlace::fail(std::string_view name, std::string_view problem_and_fix) const {
    const std::string subject = name.empty() ? "" : excerpt(name) + ": ";
    throw InputError(printable(fmt::format("{}:{}: {}{}", *file, line, subject, problem_and_fix)));
}

const ConfigValue* ConfigValue::find(std::string_view name) const {
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : found->second;
}

ConfigValue& ConfigValue::entry(std::string_view name) {
    ConfigValue*& value = entries_[std::string{name}];
    if (value == nullptr) {
        value = &append();
        value->key = name;
    }
    return *value;
}

void ConfigValue::fill_from(const ConfigValue& defaults) {
    for (const ConfigValue& fallback : defaults.children()) {
        const ConfigValue* own = find(fallback.key);
        if (own == nullptr) {
            entry(fallback.key).copy_from(fallback);
        } else if (own->is<Table>() && fallback.is<Table>()) {
            entry(fallback.key).fill_from(fallback);
        }
    }
}

void ConfigValue::copy_from(const ConfigValue& other) {
    content = other.content;
    place = other.place;
    for (const ConfigValue& child : other.children()) {
        ConfigValue& copy = is<Table>() ? entry(child.key) : append();
        copy.copy_from(child);
    }
}

std::string dotted_name(std::string_view table_name, std::string_view key) {
    const std::string spelling = is_bare_key(key) ? std::string{key} : string_literal(key);
    return table_name.empty() ? spelling : fmt::format("{}.{}", table_name, spelling);
}

std::string to_json(const ConfigValue& value) {
    if (const auto* flag = std::get_if<bool>(&value.content)) {
        return *flag ? "true" : "false";
    }
    if (const auto* integer = std::get_if<std::int64_t>(&value.content)) {
        return std::to_string(*integer);
    }
    if (const auto* number = std::get_if<double>(&value.content)) {
        return fmt::format("{}", *number);
    }
    if (const auto* text = std::get_if<std::string>(&value.content)) {
        return string_literal(*text);
    }
    const bool is_table = value.is<ConfigValue::Table>();
    std::string inside;
    for (const ConfigValue& child : value.children()) {
        inside += inside.empty() ? "" : ", ";
        inside += is_table ? string_literal(child.key) + ": " : "";
        inside += to_json(child);
    }
    return is_table ? '{' + inside + '}' : '[' + inside + ']';
}

std::string to_toml(const ConfigValue& table) {
    std::string out;
    write_toml(table, "", out);
    return out;
}

}  // namespace tactus::detail
