#include <charconv>

#include <fmt/format.h>

#include <tactus/control/storage/checkpoints/schema_json.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/limits.hpp>

namespace tactus::detail {
namespace {

using nlohmann::ordered_json;

constexpr std::size_t longest_schema_name = 255;

ordered_json float_to_json(const std::uint8_t* at) {
    const auto value = load<float>(at);
    if (!std::isfinite(value)) {
        return hex_json(load<std::uint32_t>(at)).substr(8);
    }
    // 0.1 reads better than the 0.10000000149011612 that it widens to.
    const std::string digits = fmt::format("{}", value);
    double shortest = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), shortest);
    const bool is_same = std::abs(shortest) <= std::numeric_limits<float>::max() &&
                         static_cast<float>(shortest) == value;
    return is_same ? shortest : double{value};
}

void number_from_json(const FieldType& type, const JsonMember& json, std::uint8_t* at) {
    if (type.sort == FieldType::Sort::real && json.json().is_string()) {
        json.hex({at, sizeof(float)});
        std::reverse(at, at + sizeof(float));
        return;
    }
    const Number number = json.number();
    const auto [lowest, highest] = full_range(type.sort);
    const bool is_exact = number.write(type.sort, at);
    const bool may_round = !type.is_whole() && number.value >= lowest && number.value <= highest;
    if (!is_exact && !may_round) {
        json.fail(
            fmt::format("{} does not fit its type, {}", number.to_text(), name_of(type.sort)));
    }
}

/// `unused` is what a list is expected to have past its size. One that has anything else there is
/// written whole, because the world's hash covers that too.
ordered_json value_to_json(const FieldType& type, const std::uint8_t* at,
                           const std::uint8_t* unused) {
    switch (type.sort) {
        case FieldType::Sort::boolean: return *at != 0;
        case FieldType::Sort::real: return float_to_json(at);
        case FieldType::Sort::entity: return id_json(load<EntityId>(at));
        case FieldType::Sort::record: {
            // The names differ, so the search that inserting by name makes can be spared.
            ordered_json::object_t members;
            members.reserve(type.parts.size());
            for (const FieldType& member : type.parts) {
                members.emplace_back(
                    member.name, value_to_json(member, at + member.offset, unused + member.offset));
            }
            return members;
        }
        default: break;
    }
    if (type.is_number()) {
        return exact_json(Number::read(type.sort, at));
    }
    const bool is_text = type.sort == FieldType::Sort::text;
    const std::size_t size = element_count(type, at);
    const std::size_t end = offset_of_element(type, size);
    const bool is_tidy = is_text ? std::all_of(at + end, at + type.bytes, std::logical_not{})
                                 : std::equal(at + end, at + type.bytes, unused + end);
    if (is_text && is_tidy) {
        return text_json(text_of({at + offset_of_element(type, 0), size}));
    }
    ordered_json items = ordered_json::array();
    for (std::size_t index = 0; index < (is_tidy ? size : type.count); ++index) {
        const std::size_t offset = offset_of_element(type, index);
        items.push_back(value_to_json(type.parts[0], at + offset, unused + offset));
    }
    return is_tidy ? items : ordered_json{{"size", size}, {"items", items}};
}

void value_from_json(const FieldType& type, const JsonMember& json, std::uint8_t* at);

void elements_from_json(const FieldType& type, const JsonMember& json, std::uint8_t* at) {
    const bool is_whole_list = type.has_size() && json.json().is_object();
    std::size_t size = 0;
    if (type.sort == FieldType::Sort::text && !is_whole_list) {
        const std::string text = json.text(type.count);
        std::fill(std::ranges::copy(text, at + offset_of_element(type, 0)).out, at + type.bytes, 0);
        size = text.size();
    } else {
        for (const JsonMember& item : (is_whole_list ? json["items"] : json).elements(type.count)) {
            value_from_json(type.parts[0], item, at + offset_of_element(type, size++));
        }
    }
    if (type.has_size()) {
        store(at, static_cast<std::uint16_t>(
                      is_whole_list ? json["size"].whole<std::size_t>(0, size) : size));
    } else if (size != type.count) {
        json.fail(fmt::format("must have {} elements", type.count));
    }
}

/// What the JSON does not reach, past the end of a list, stays as it is.
void value_from_json(const FieldType& type, const JsonMember& json, std::uint8_t* at) {
    if (type.sort == FieldType::Sort::boolean) {
        *at = json.boolean() ? 1 : 0;
    } else if (type.is_number()) {
        number_from_json(type, json, at);
    } else if (type.sort == FieldType::Sort::entity) {
        store(at, json.id());
    } else if (type.has_elements()) {
        elements_from_json(type, json, at);
    } else if (!json.json().is_object()) {
        json.fail("must be an object");
    } else {
        for (const FieldType& member : type.parts) {
            value_from_json(member, json[member.name], at + member.offset);
        }
        if (json.json().size() == type.parts.size()) {
            return;
        }
        for (const auto& given : json.json().items()) {
            if (std::ranges::count(type.parts, given.key(), &FieldType::name) == 0) {
                json.fail("has no field \"" + excerpt(given.key()) + "\" in the schema");
            }
        }
    }
}

ordered_json type_to_json(const FieldType& type, bool is_named) {
    ordered_json json = ordered_json::object();
    if (is_named) {
        json["name"] = text_json(type.name);
    }
    json["type"] = name_of(type.sort);
    if (takes_a_range(type.sort)) {
        json.update({{"min", type.min}, {"max", type.max}, {"precision", type.precision}});
    } else if (type.has_elements()) {
        json.update({{"capacity", type.count}, {"of", type_to_json(type.parts[0], false)}});
    } else if (type.sort == FieldType::Sort::record) {
        ordered_json& members = json["fields"] = ordered_json::array();
        for (const FieldType& member : type.parts) {
            members.push_back(type_to_json(member, true));
        }
    }
    return json;
}

FieldType type_from_json(const JsonMember& json, bool is_named, int depth) {
    static const std::vector<std::string_view> sort_names = [] {
        std::vector<std::string_view> names;
        for (int sort = 0; sort <= static_cast<int>(FieldType::Sort::record); ++sort) {
            names.push_back(name_of(static_cast<FieldType::Sort>(sort)));
        }
        return names;
    }();
    if (depth > max_type_depth) {
        json.fail("is nested too deeply");
    }
    FieldType type{static_cast<FieldType::Sort>(json["type"].choice(sort_names))};
    if (is_named) {
        type.name = json["name"].text(longest_schema_name);
    }
    if (takes_a_range(type.sort)) {
        type.min = json["min"].number().value;
        type.max = json["max"].number().value;
        type.precision = json["precision"].number().value;
    } else if (type.has_elements()) {
        type.count = json["capacity"].whole<std::uint32_t>();
        type.parts.push_back(type_from_json(json["of"], false, depth + 1));
    } else if (type.sort == FieldType::Sort::record) {
        for (const JsonMember& member : json["fields"].elements(max_entity_bytes)) {
            type.parts.push_back(type_from_json(member, true, depth + 1));
        }
    }
    return type;
}

ordered_json layout_to_json(const SavedLayout& layout) {
    const Packed zeros(layout.type.bytes);
    ordered_json json = type_to_json(layout.type, true);
    json["defaults"] = value_to_json(layout.type, layout.defaults.data(), zeros.data());
    return json;
}

SavedLayout layout_from_json(const JsonMember& json, std::size_t most_bytes,
                             std::size_t& bytes_left) {
    SavedLayout layout{type_from_json(json, true, 0)};
    if (const auto problem = measure(layout.type, std::min(most_bytes, bytes_left))) {
        json.fail(problem->text);
    }
    bytes_left -= layout.type.bytes;
    layout.defaults.resize(layout.type.bytes);
    value_from_json(layout.type, json["defaults"], layout.defaults.data());
    return layout;
}

}  // namespace

ordered_json schema_to_json(const WorldSchema& schema) {
    ordered_json kinds = ordered_json::array();
    for (const SavedKind& kind : schema.kinds) {
        kinds.push_back(layout_to_json(kind.layout));
        kinds.back().update({{"capacity", kind.capacity}, {"per_seat", kind.per_seat}});
    }
    ordered_json instructions = ordered_json::array();
    for (const SavedLayout& instruction : schema.instructions) {
        instructions.push_back(layout_to_json(instruction));
    }
    return {{"game", text_json(schema.game)},
            {"version", schema.version},
            {"steps_per_second", schema.steps_per_second},
            {"seats", schema.seats},
            {"kinds", kinds},
            {"luggage", layout_to_json(schema.luggage)},
            {"outcome", layout_to_json(schema.outcome)},
            {"instructions", instructions}};
}

WorldSchema schema_from_json(const JsonMember& json) {
    // An empty list is short in JSON however much room it has, so the text's own length is no
    // bound.
    std::size_t bytes_left = max_schema_bytes;
    WorldSchema schema{
        .game = json["game"].text(longest_schema_name),
        .version = json["version"].whole<int>(),
        .steps_per_second =
            json["steps_per_second"].whole(min_steps_per_second, max_steps_per_second),
        .seats = json["seats"].whole(1, max_seats),
        .luggage = layout_from_json(json["luggage"], max_packed_luggage_bytes, bytes_left),
        .outcome = layout_from_json(json["outcome"], max_packed_outcome_bytes, bytes_left)};
    for (const JsonMember& kind : json["kinds"].elements(max_saved_types)) {
        schema.kinds.push_back({layout_from_json(kind, max_entity_bytes, bytes_left),
                                kind["capacity"].whole(0, max_slots),
                                kind["per_seat"].whole(0, max_slots)});
    }
    for (const JsonMember& instruction : json["instructions"].elements(max_saved_types)) {
        schema.instructions.push_back(
            layout_from_json(instruction, max_packed_instruction_bytes, bytes_left));
    }
    if (const std::optional<Problem> problem = schema.place_kinds()) {
        json.fail(problem->text);
    }
    if (schema.encode().size() > max_schema_bytes) {
        json.fail("takes more than 1 MiB when it is encoded");
    }
    return schema;
}

ordered_json fields_to_json(const SavedLayout& layout, const Packed& value) {
    return value_to_json(layout.type, value.data(), layout.defaults.data());
}

Packed fields_from_json(const SavedLayout& layout, const JsonMember& json) {
    Packed value = layout.defaults;
    value_from_json(layout.type, json, value.data());
    return value;
}

}  // namespace tactus::detail
