#include <fmt/format.h>

#include <tactus/control/maps/rules_config.hpp>
#include <tactus/control/support/decimal.hpp>

namespace tactus::detail {
namespace {

struct Place {
    ConfigTable table;
    std::string_view key;
};

Place place_of(const ConfigTable& rules, std::string_view path) {
    Place place{rules, path};
    for (std::size_t dot = 0; (dot = place.key.find('.')) != std::string_view::npos;) {
        place = {place.table.table(place.key.substr(0, dot)), place.key.substr(dot + 1)};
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
            leaf.set(rules, read_scalar(place_of(table, leaf.path), leaf, leaf.get(rules)));
        }
        leaves = leaves.subspan(count);
    }
}

}  // namespace tactus::detail
