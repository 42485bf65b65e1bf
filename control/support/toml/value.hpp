// A config document as a plain tree in which each value knows its file and line.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include <nlohmann/json_fwd.hpp>

namespace tactus::detail {

struct ConfigPlace {
    std::shared_ptr<const std::string> file;
    std::size_t line = 1;

    /// Throws the InputError "FILE:LINE: name: problem; fix". The name may be empty.
    [[noreturn]] void fail(std::string_view name, std::string_view problem_and_fix) const;
};

/// Values never move once they are in a tree, so pointers to them last as long as it does.
class ConfigValue {
public:
    struct Table {};
    struct List {};
    struct Date {};
    using Content = std::variant<Table, List, Date, bool, std::int64_t, double, std::string>;

    ConfigValue() = default;
    ConfigValue(const ConfigValue&) = delete;
    ConfigValue& operator=(const ConfigValue&) = delete;

    template <class T>
    bool is() const {
        return std::holds_alternative<T>(content);
    }

    /// A table's entries or a list's items, in the order in which they were added.
    const std::list<ConfigValue>& children() const { return children_; }

    /// Null if this table has no such entry.
    const ConfigValue* find(std::string_view name) const;

    /// This table's entry, added as an empty table if it is new.
    ConfigValue& entry(std::string_view name);

    /// A new item at the end of this list, an empty table to begin with.
    ConfigValue& append() { return children_.emplace_back(); }

    /// Copies the entries that this table lacks, and does the same for the tables that both have.
    void fill_from(const ConfigValue& defaults);

    /// Makes an empty value a copy of the other, but for its key.
    void copy_from(const ConfigValue& other);

    std::string key;  ///< Empty for the root and for a list's items.
    Content content;
    ConfigPlace place;

private:
    std::list<ConfigValue> children_;
    std::map<std::string, ConfigValue*, std::less<>> entries_;
};

/// "tick.min_ms", with the key in quotes if TOML needs them. The root table's name is empty.
std::string dotted_name(std::string_view table_name, std::string_view key);

/// The value as JSON, with each table's keys in their own order.
nlohmann::ordered_json config_json(const ConfigValue& value);

}  // namespace tactus::detail
