#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/section.hpp>

namespace tactus::detail {
namespace {

/// For each key that was asked for, the name of a table in which it was.
using TablesByKey = std::map<std::string, std::string>;

void collect_tables(const ConfigSection& section, std::string_view except, TablesByKey& tables) {
    if (section.name != except) {
        for (const std::string& key : section.asked) {
            tables.try_emplace(key, section.name);
        }
    }
    for (const auto& [key, children] : section.children) {
        for (const ConfigSection& child : children) {
            collect_tables(child, except, tables);
        }
    }
}

std::string describe_table(std::string_view table_name) {
    return table_name.empty() ? "at the top of the file, before any [table]"
                              : fmt::format("under [{}]", table_name);
}

/// The fix for an unknown key. In order of likelihood: it is in the wrong table, it is misspelt, or
/// it is both.
std::string suggest(const std::string& key, const ConfigSection& section,
                    const ConfigSection& root) {
    TablesByKey tables;
    collect_tables(root, section.name, tables);
    if (const auto table = tables.find(key); table != tables.end()) {
        return fmt::format("it belongs {}", describe_table(table->second));
    }

    std::vector<std::string> here{section.asked.begin(), section.asked.end()};
    std::erase(here, key);
    if (const auto meant = nearest(key, here)) {
        return fmt::format("did you mean {}?", *meant);
    }

    std::vector<std::string> elsewhere;
    for (const auto& [other_key, table_name] : tables) {
        elsewhere.push_back(other_key);
    }
    if (const auto meant = nearest(key, elsewhere)) {
        return fmt::format("did you mean {}, {}?", *meant, describe_table(tables.at(*meant)));
    }

    constexpr std::size_t max_listed = 24;
    if (here.empty() || here.size() > max_listed) {
        return "remove it";
    }
    return fmt::format("remove it, or use one of {}", fmt::join(here, ", "));
}

void reject_under(const ConfigSection& section, const ConfigSection& root) {
    for (const ConfigValue& value : section.given->children()) {
        if (section.effective->find(value.key) == nullptr) {
            value.place.fail(dotted_name(section.name, value.key),
                             fmt::format("unknown key; {}", suggest(value.key, section, root)));
        }
        if (const auto opened = section.children.find(value.key);
            opened != section.children.end()) {
            for (const ConfigSection& child : opened->second) {
                reject_under(child, root);
            }
        }
    }
}

}  // namespace

void reject_unknown_keys(const ConfigSection& root) {
    reject_under(root, root);
}

}  // namespace tactus::detail
