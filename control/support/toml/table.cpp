#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/control/support/toml/section.hpp>
#include <tactus/control/support/toml/table.hpp>
#include <tactus/control/support/toml/toml_reader.hpp>
#include <tactus/control/support/toml/toml_writer.hpp>

namespace tactus::detail {
namespace {

std::string describe(const ConfigValue& value) {
    if (value.is<ConfigValue::Table>()) {
        return "a table";
    }
    if (value.is<ConfigValue::List>()) {
        return "a list";
    }
    if (value.is<ConfigValue::Date>()) {
        return "a date or time";
    }
    if (const auto* text = std::get_if<std::string>(&value.content)) {
        return "the text " + excerpt(string_literal(*text));
    }
    // JSON has no spelling for "nan" or "inf".
    const auto* number = std::get_if<double>(&value.content);
    return number != nullptr ? fmt::to_string(*number) : config_json(value).dump();
}

bool is_quoted_number(const ConfigValue& value) {
    const auto* text = std::get_if<std::string>(&value.content);
    return text != nullptr && text->find_first_of("0123456789") != std::string::npos &&
           trimmed(*text).find_first_not_of("+-._eE0123456789") == std::string::npos;
}

/// A value that the user gave, with the name under which to complain of it.
struct Given {
    const ConfigValue& value;
    std::string name;

    [[noreturn]] void fail(std::string_view problem, std::string_view fix) const {
        value.place.fail(name, fmt::format("{}; {}", problem, fix));
    }

    [[noreturn]] void expected(std::string_view kind, std::string_view fix) const {
        fail(fmt::format("expected {}, found {}", kind, describe(value)), fix);
    }

    template <class Number>
    Number number(Number min, Number max) const {
        constexpr bool whole = std::is_integral_v<Number>;
        const std::string_view kind = whole ? "a whole number" : "a number";
        const auto fix = [&] {
            const bool is_unbounded = !whole && static_cast<double>(min) < -1e18;
            return is_unbounded ? fmt::format("use {}", kind)
                                : fmt::format("use {} from {} to {}", kind, min, max);
        };

        // A long double holds every 64-bit integer and every double exactly.
        long double exact = NAN;
        if (const auto* integer = std::get_if<std::int64_t>(&value.content)) {
            exact = *integer;
        } else if (const auto* real = std::get_if<double>(&value.content)) {
            exact = *real;
        }
        if (!std::isfinite(exact) || (whole && exact != std::trunc(exact))) {
            expected(kind, is_quoted_number(value) ? "remove the quotes" : fix());
        }
        if (exact < min || exact > max) {
            fail(fmt::format("{} is too {}", describe(value), exact < min ? "small" : "large"),
                 fix());
        }
        return static_cast<Number>(exact);
    }

    bool boolean() const {
        if (!value.is<bool>()) {
            const auto* word = std::get_if<std::string>(&value.content);
            const bool quoted = word != nullptr && (*word == "true" || *word == "false");
            expected("true or false",
                     quoted ? "remove the quotes" : "write one of the two, unquoted");
        }
        return std::get<bool>(value.content);
    }

    const std::string& text() const {
        if (!value.is<std::string>()) {
            const bool single = !value.is<ConfigValue::Table>() && !value.is<ConfigValue::List>();
            expected("text", single ? "put it in quotes" : "give one value, in quotes");
        }
        const auto& text = std::get<std::string>(value.content);
        // Paths and URLs go on to C functions, which would read no further.
        if (text.find('\0') != std::string::npos) {
            fail("the text holds a zero character", "remove the \\u0000");
        }
        return text;
    }

    /// A list's items; anything else stands for a list of one.
    std::vector<Given> items() const {
        if (!value.is<ConfigValue::List>()) {
            return {*this};
        }
        std::vector<Given> result;
        for (const ConfigValue& item : value.children()) {
            result.push_back({item, name});
        }
        return result;
    }
};

std::optional<Given> ask(ConfigSection& section, std::string_view key) {
    section.asked.emplace(key);
    const ConfigValue* value = section.given->find(key);
    if (value == nullptr) {
        return std::nullopt;
    }
    return Given{*value, dotted_name(section.name, key)};
}

std::vector<Given> ask_for_items(ConfigSection& section, std::string_view key) {
    const auto given = ask(section, key);
    return given ? given->items() : std::vector<Given>{};
}

template <class T>
T record(ConfigSection& section, std::string_view key, T value) {
    section.effective->entry(key).content = value;
    return value;
}

template <class T>
void record_list(ConfigSection& section, std::string_view key, const std::vector<T>& items) {
    ConfigValue& list = section.effective->entry(key);
    list.content = ConfigValue::List{};
    if (list.children().empty()) {
        for (const T& item : items) {
            list.append().content = item;
        }
    }
}

const ConfigPlace& place_of(const ConfigSection& section, std::string_view key) {
    const ConfigValue* value = section.given->find(key);
    return (value != nullptr ? value : section.given)->place;
}

}  // namespace

struct ConfigTable::Document {
    ConfigValue given;
    ConfigValue effective;
    ConfigSection root{.given = &given, .effective = &effective};
    std::list<ConfigValue> placeholders;

    /// An empty table for one that `parent` lacks. Errors about it blame the parent's line.
    ConfigValue& placeholder(const ConfigValue& parent) {
        placeholders.emplace_back().place = parent.place;
        return placeholders.back();
    }
};

ConfigTable::ConfigTable(std::shared_ptr<Document> document, ConfigSection& section)
    : document_(std::move(document)), section_(&section) {}

ConfigTable ConfigTable::load(const std::filesystem::path& path) {
    return parse(read_file(path, max_config_bytes), path);
}

ConfigTable ConfigTable::parse(std::string_view text, const std::filesystem::path& name) {
    if (text.size() > max_config_bytes) {
        throw InputError(fmt::format("{}: is larger than the limit of {} bytes; shorten it",
                                     printable(name.native()), max_config_bytes));
    }
    const auto document = std::make_shared<Document>();
    read_toml(decode_text(text, name.native()), name.native(), document->given);
    return {document, document->root};
}

void ConfigTable::underlay(const ConfigTable& defaults) {
    document_->given.fill_from(*defaults.section_->given);
}

std::int64_t ConfigTable::integer(std::string_view key, std::int64_t fallback, std::int64_t min,
                                  std::int64_t max) const {
    const auto given = ask(*section_, key);
    return record(*section_, key, given ? given->number(min, max) : fallback);
}

double ConfigTable::number(std::string_view key, double fallback, double min, double max) const {
    const auto given = ask(*section_, key);
    return record(*section_, key, given ? given->number(min, max) : fallback);
}

bool ConfigTable::boolean(std::string_view key, bool fallback) const {
    const auto given = ask(*section_, key);
    return record(*section_, key, given ? given->boolean() : fallback);
}

std::string ConfigTable::text(std::string_view key, std::string_view fallback) const {
    const auto given = ask(*section_, key);
    return record(*section_, key, given ? given->text() : std::string{fallback});
}

std::size_t ConfigTable::choice(std::string_view key, std::span<const std::string_view> options,
                                std::size_t fallback_index) const {
    const std::string word = text(key, options[fallback_index]);
    if (const auto found = std::ranges::find(options, word); found != options.end()) {
        return found - options.begin();
    }
    const auto meant = nearest(word, std::vector<std::string>{options.begin(), options.end()});
    fail(key, fmt::format("\"{}\" is not a choice; {} one of \"{}\"", excerpt(word),
                          meant ? fmt::format("did you mean \"{}\"? Use", *meant) : "use",
                          fmt::join(options, "\", \"")));
}

std::vector<double> ConfigTable::numbers(std::string_view key, std::size_t min_count,
                                         std::size_t max_count, double min, double max) const {
    std::vector<double> result;
    for (const Given& item : ask_for_items(*section_, key)) {
        result.push_back(item.number(min, max));
    }
    if (result.size() >= min_count && result.size() <= max_count) {
        record_list(*section_, key, result);
    } else if (has(key)) {
        const std::string wanted = min_count == max_count
                                       ? std::to_string(min_count)
                                       : fmt::format("from {} to {}", min_count, max_count);
        fail(key, fmt::format("has {} number{}; give {}, in [brackets]", result.size(),
                              result.size() == 1 ? "" : "s", wanted));
    }
    return result;
}

std::vector<std::string> ConfigTable::texts(std::string_view key) const {
    std::vector<std::string> result;
    for (const Given& item : ask_for_items(*section_, key)) {
        result.push_back(item.text());
    }
    record_list(*section_, key, result);
    return result;
}

std::vector<ConfigTable> ConfigTable::tables(std::string_view key) const {
    const std::vector<Given> items = ask_for_items(*section_, key);
    for (const Given& item : items) {
        if (!item.value.is<ConfigValue::Table>()) {
            item.expected("a table", fmt::format("put each one's keys under [[{}]]", item.name));
        }
    }
    std::list<ConfigSection>& sections = section_->children[std::string{key}];
    if (sections.empty()) {
        ConfigValue& list = section_->effective->entry(key);
        list.content = ConfigValue::List{};
        for (const Given& item : items) {
            sections.push_back({item.name, &item.value, &list.append()});
        }
    }
    std::vector<ConfigTable> result;
    for (ConfigSection& section : sections) {
        result.push_back({document_, section});
    }
    return result;
}

ConfigTable ConfigTable::table(std::string_view key) const {
    const auto given = ask(*section_, key);
    if (given && !given->value.is<ConfigValue::Table>()) {
        given->expected("a table", fmt::format("put its keys under one [{}]", given->name));
    }
    std::list<ConfigSection>& sections = section_->children[std::string{key}];
    if (sections.empty()) {
        const ConfigValue& value = given ? given->value : document_->placeholder(*section_->given);
        sections.push_back(
            {dotted_name(section_->name, key), &value, &section_->effective->entry(key)});
    }
    return {document_, sections.front()};
}

ConfigTable ConfigTable::numbered(std::string_view key) const {
    const auto given = ask(*section_, key);
    if (!given || !given->value.is<ConfigValue::List>()) {
        return table(key);
    }
    std::list<ConfigSection>& sections = section_->children[std::string{key}];
    if (sections.empty()) {
        ConfigValue& items = document_->placeholder(given->value);
        for (const ConfigValue& item : given->value.children()) {
            items.entry(std::to_string(items.children().size())).copy_from(item);
        }
        sections.push_back({given->name, &items, &section_->effective->entry(key)});
    }
    return {document_, sections.front()};
}

bool ConfigTable::has(std::string_view key) const {
    return ask(*section_, key).has_value();
}

bool ConfigTable::is_table(std::string_view key) const {
    const auto given = ask(*section_, key);
    return given && given->value.is<ConfigValue::Table>();
}

std::vector<std::string> ConfigTable::keys() const {
    std::vector<std::string> result;
    for (const ConfigValue& value : section_->given->children()) {
        result.push_back(value.key);
    }
    return result;
}

void ConfigTable::require(std::string_view key, std::string_view example) const {
    if (has(key)) {
        return;
    }
    std::vector<std::string> unclaimed = keys();
    std::erase_if(unclaimed,
                  [&](const std::string& other) { return section_->asked.contains(other); });
    if (const auto misspelt = nearest(key, unclaimed)) {
        fail(*misspelt,
             fmt::format("the required key {0} is missing; did you mean {0} here?", key));
    }
    const bool is_whole_line = example.starts_with(fmt::format("{} =", key));
    fail(key, is_whole_line ? fmt::format("is missing; add a line such as {}", example)
                            : fmt::format("is missing; add a line such as {} = {}", key, example));
}

void ConfigTable::fail(std::string_view key, std::string_view problem_and_fix) const {
    const std::string name = key.empty() ? section_->name : dotted_name(section_->name, key);
    place_of(*section_, key).fail(name, problem_and_fix);
}

void ConfigTable::reject_unknown_keys() const {
    tactus::detail::reject_unknown_keys(*section_);
}

nlohmann::ordered_json ConfigTable::effective_json() const {
    return config_json(*section_->effective);
}

std::string ConfigTable::effective_toml() const {
    return to_toml(*section_->effective);
}

std::filesystem::path ConfigTable::path() const {
    return *document_->given.place.file;
}

std::filesystem::path ConfigTable::path_of(std::string_view key) const {
    return *place_of(*section_, key).file;
}

}  // namespace tactus::detail
