#include <algorithm>
#include <cctype>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/value.hpp>

namespace tactus::detail {
namespace {

bool is_bare_key(std::string_view key) {
    return !key.empty() && std::ranges::all_of(key, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
    });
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

nlohmann::ordered_json config_json(const ConfigValue& value) {
    if (const auto* flag = std::get_if<bool>(&value.content)) {
        return *flag;
    }
    if (const auto* integer = std::get_if<std::int64_t>(&value.content)) {
        return *integer;
    }
    if (const auto* number = std::get_if<double>(&value.content)) {
        return json_number(*number);
    }
    if (const auto* text = std::get_if<std::string>(&value.content)) {
        return *text;
    }
    const bool is_table = value.is<ConfigValue::Table>();
    auto json = is_table ? nlohmann::ordered_json::object() : nlohmann::ordered_json::array();
    for (const ConfigValue& child : value.children()) {
        if (is_table) {
            json[child.key] = config_json(child);
        } else {
            json.push_back(config_json(child));
        }
    }
    return json;
}

}  // namespace tactus::detail
