#include <cmath>

#include <tactus/sim/game/record_type.hpp>

namespace tactus::detail {
namespace {

/// Doubles hold every whole number up to this.
constexpr double largest_exact_whole = 0x1p53;

RecordField::Sort sort_of(ValueType value_type) {
    using Sort = RecordField::Sort;
    switch (value_type) {
        case ValueType::boolean: return Sort::boolean;
        case ValueType::fixed:
        case ValueType::angle:
        case ValueType::real: return Sort::number;
        case ValueType::entity: return Sort::entity;
        case ValueType::text_size: return Sort::text;
        default: return Sort::integer;
    }
}

bool starts_a_wide_number(std::span<const LeafField> leaves) {
    return leaves.size() > 1 && leaves[0].value_type == ValueType::bits &&
           leaves[0].path.ends_with(".low") && leaves[1].value_type == ValueType::bits &&
           leaves[1].path.ends_with(".high") && leaves[1].offset == leaves[0].offset + 4;
}

std::vector<RecordField> fields_in(std::span<const LeafField> leaves) {
    std::vector<RecordField> fields;
    while (!leaves.empty()) {
        const LeafField& leaf = leaves.front();
        RecordField field{leaf.path, sort_of(leaf.value_type), &leaf, starts_a_wide_number(leaves)};
        const auto further = field.sort == RecordField::Sort::text
                                 ? static_cast<std::size_t>(leaf.max)
                                 : std::size_t{field.is_wide};
        if (further > 0) {
            field.path.resize(field.path.rfind('.'));
        }
        fields.push_back(std::move(field));
        leaves = leaves.subspan(1 + further);
    }
    return fields;
}

}  // namespace

double RecordField::number(const std::uint8_t* object) const {
    if (is_wide) {
        return static_cast<double>(load<std::int64_t>(object + leaf->offset));
    }
    if (sort == Sort::entity) {
        return load<std::uint32_t>(object + leaf->offset);
    }
    return sort == Sort::text ? 0 : leaf->get(object);
}

void RecordField::set_number(std::uint8_t* object, double value) const {
    value = std::isnan(value) ? 0 : std::clamp(value, -largest_exact_whole, largest_exact_whole);
    if (is_wide) {
        store(object + leaf->offset, static_cast<std::int64_t>(value));
    } else if (sort == Sort::entity) {
        store(object + leaf->offset, static_cast<std::uint32_t>(static_cast<std::int64_t>(value)));
    } else if (sort != Sort::text) {
        leaf->set(object, value);
    }
}

std::string_view RecordField::text(const std::uint8_t* object) const {
    if (sort != Sort::text) {
        return {};
    }
    const auto size = static_cast<std::size_t>(std::min(leaf->get(object), leaf->max));
    return text_of({object + leaf[1].offset, size});
}

void RecordField::set_text(std::uint8_t* object, std::string_view value) const {
    if (sort != Sort::text) {
        return;
    }
    const auto capacity = static_cast<std::size_t>(leaf->max);
    std::size_t size = std::min(value.size(), capacity);
    while (size > 0 && size < value.size() && (value[size] & 0xc0) == 0x80) {
        --size;
    }
    std::uint8_t* bytes = object + leaf[1].offset;
    std::fill(std::copy_n(value.begin(), size, bytes), bytes + capacity, 0);
    leaf->set(object, static_cast<double>(size));
}

std::vector<RecordType> record_types_of(const GameType& game) {
    using enum RecordType::Role;
    std::vector<RecordType> types{{input, 0, "input", &game.input.layout()},
                                  {rules, 0, "rules", &game.rules.layout()},
                                  {luggage, 0, "luggage", &game.luggage.layout()}};
    const auto add = [&](RecordType::Role role, const auto& declared) {
        for (int index = 0; index < std::ssize(declared); ++index) {
            if (role != command || std::ranges::count(game.edit_commands, index) == 0) {
                const Layout& layout = declared[index].layout();
                types.push_back({role, index, layout.name, &layout});
            }
        }
    };
    add(entity, game.kinds);
    add(event, game.events);
    add(command, game.commands);
    for (RecordType& type : types) {
        type.fields = fields_in(
            std::span(type.layout->leaves).subspan(type.role == entity ? header_columns : 0));
    }
    return types;
}

}  // namespace tactus::detail
