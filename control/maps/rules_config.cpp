#include <fmt/format.h>

#include <tactus/control/maps/rules_config.hpp>
#include <tactus/control/support/decimal.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

struct Place {
    ConfigTable table;
    std::string_view key;
};

Place place_of(const ConfigTable& rules, std::string_view path) {
    Place place{rules, path};
    for (std::size_t dot = 0; (dot = place.key.find('.')) != std::string_view::npos;) {
        const std::string_view key = place.key.substr(0, dot);
        const std::string_view rest = place.key.substr(dot + 1);
        const bool has_elements = rest == "size" || parse_unsigned(rest.substr(0, rest.find('.')));
        place = {has_elements ? place.table.numbered(key) : place.table.table(key), rest};
    }
    return place;
}

std::string_view without_last_part(std::string_view path) {
    return path.substr(0, path.rfind('.'));
}

/// `leaves` is the text's size and then its bytes.
void read_text(const ConfigTable& table, std::span<const LeafField> leaves, void* rules) {
    const std::span<const LeafField> bytes = leaves.subspan(1);
    std::string text;
    for (const LeafField& byte : bytes.first(static_cast<std::size_t>(leaves[0].get(rules)))) {
        text += static_cast<char>(static_cast<int>(byte.get(rules)));
    }
    const Place place = place_of(table, without_last_part(leaves[0].path));
    text = place.table.text(place.key, text);
    if (text.size() > bytes.size()) {
        place.table.fail(place.key, fmt::format("it is over {} bytes; shorten it", bytes.size()));
    }
    leaves[0].set(rules, static_cast<double>(text.size()));
    text.resize(bytes.size());
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        bytes[index].set(rules, static_cast<std::uint8_t>(text[index]));
    }
}

/// A list in brackets is as long as it is written. One in a table, with no size, grows to hold the
/// elements that are given.
double implied_size(const ConfigTable& rules, const LeafField& size, double usual) {
    const Place list = place_of(rules, without_last_part(size.path));
    const bool is_whole = list.table.has(list.key) && !list.table.is_table(list.key);
    double implied = is_whole ? 0 : usual;
    for (const std::string& key : list.table.numbered(list.key).keys()) {
        if (const std::optional<std::uint64_t> index = parse_unsigned(key)) {
            implied = std::max(implied, static_cast<double>(*index) + 1);
        }
    }
    if (is_whole && implied > size.max) {
        list.table.fail(list.key, fmt::format("it has {} elements, and holds {}; shorten it",
                                              implied, size.max));
    }
    return std::min(implied, size.max);
}

double read_scalar(const Place& place, const LeafField& leaf, double fallback) {
    const auto whole = [](double value) { return static_cast<std::int64_t>(value); };
    switch (leaf.value_type) {
        case ValueType::boolean: return place.table.boolean(place.key, fallback != 0) ? 1 : 0;
        case ValueType::real: return place.table.number(place.key, fallback, leaf.min, leaf.max);
        case ValueType::fixed:
        case ValueType::angle:
            return place.table.number(place.key, shortest_decimal(fallback, leaf.scale()), leaf.min,
                                      leaf.max);
        default:
            return static_cast<double>(
                place.table.integer(place.key, whole(fallback), whole(leaf.min), whole(leaf.max)));
    }
}

}  // namespace

void read_rules(const ConfigTable& table, const Layout& layout, void* rules) {
    for (std::span<const LeafField> leaves = layout.leaves; !leaves.empty();) {
        const LeafField& leaf = leaves.front();
        std::size_t count = 1;
        if (leaf.value_type == ValueType::text_size) {
            count += static_cast<std::size_t>(leaf.max);
            read_text(table, leaves.first(count), rules);
        } else {
            const double fallback = leaf.value_type == ValueType::list_size
                                        ? implied_size(table, leaf, leaf.get(rules))
                                        : leaf.get(rules);
            leaf.set(rules, read_scalar(place_of(table, leaf.path), leaf, fallback));
        }
        leaves = leaves.subspan(count);
    }
}

}  // namespace tactus::detail
