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

/// `lanes` is the text's size and then its bytes.
void read_text(const ConfigTable& table, std::span<const Lane> lanes, void* rules) {
    const std::span<const Lane> bytes = lanes.subspan(1);
    std::string text;
    for (const Lane& byte : bytes.first(static_cast<std::size_t>(lanes[0].get(rules)))) {
        text += static_cast<char>(static_cast<int>(byte.get(rules)));
    }
    const Place place = place_of(table, without_last_part(lanes[0].path));
    text = place.table.text(place.key, text);
    if (text.size() > bytes.size()) {
        place.table.fail(place.key, fmt::format("it is over {} bytes; shorten it", bytes.size()));
    }
    lanes[0].set(rules, static_cast<double>(text.size()));
    text.resize(bytes.size());
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        bytes[index].set(rules, static_cast<std::uint8_t>(text[index]));
    }
}

double read_scalar(const Place& place, const Lane& lane, double fallback) {
    const auto whole = [](double value) { return static_cast<std::int64_t>(value); };
    switch (lane.meaning) {
        case Meaning::boolean: return place.table.boolean(place.key, fallback != 0) ? 1 : 0;
        case Meaning::real: return place.table.number(place.key, fallback, lane.min, lane.max);
        case Meaning::fixed:
        case Meaning::angle:
            return place.table.number(place.key, shortest_decimal(fallback, lane.scale()), lane.min,
                                      lane.max);
        default:
            return static_cast<double>(
                place.table.integer(place.key, whole(fallback), whole(lane.min), whole(lane.max)));
    }
}

}  // namespace

void read_rules(const ConfigTable& table, const Layout& layout, void* rules) {
    for (std::span<const Lane> lanes = layout.lanes; !lanes.empty();) {
        const Lane& lane = lanes.front();
        std::size_t count = 1;
        if (lane.meaning == Meaning::text_size) {
            count += static_cast<std::size_t>(lane.max);
            read_text(table, lanes.first(count), rules);
        } else {
            lane.set(rules, read_scalar(place_of(table, lane.path), lane, lane.get(rules)));
        }
        lanes = lanes.subspan(count);
    }
}

}  // namespace tactus::detail
