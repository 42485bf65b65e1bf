#include <cctype>

#include <tactus/app/studio/shape.hpp>

namespace tactus::detail {
namespace {

/// The fields' paths all start with the same `prefix` characters.
Shape tree_of(std::span<const RecordField> fields, std::size_t prefix, std::string_view name) {
    Shape shape{std::string(name), Shape::Form::object, fields.data(),
                static_cast<int>(fields.size())};
    if (!fields.empty() && fields[0].path.size() < prefix) {
        shape.form = Shape::Form::value;
        return shape;
    }
    const auto part_of = [&](const RecordField& field) {
        const std::string_view rest = std::string_view(field.path).substr(prefix);
        return rest.substr(0, rest.find('.'));
    };
    if (prefix > 0 && fields[0].leaf->value_type == ValueType::list_size &&
        part_of(fields[0]) == "size" && fields[0].path.size() == prefix + 4) {
        shape.form = Shape::Form::list;
        fields = fields.subspan(1);
    } else if (prefix > 0 && part_of(fields[0]) == "0") {
        shape.form = Shape::Form::array;
    }
    while (!fields.empty()) {
        const std::string_view part = part_of(fields[0]);
        std::size_t count = 1;
        while (count < fields.size() && part_of(fields[count]) == part) {
            ++count;
        }
        shape.parts.push_back(tree_of(fields.first(count), prefix + part.size() + 1, part));
        fields = fields.subspan(count);
    }
    return shape;
}

}  // namespace

Shape Shape::of(const RecordType& type) {
    return tree_of(type.fields, 0, type.name);
}

bool Shape::is_vector() const {
    const auto is_axis = [](const Shape& part, std::string_view axis) {
        return part.name == axis && part.form == Form::value &&
               part.first->sort == RecordField::Sort::number;
    };
    return parts.size() == 3 && is_axis(parts[0], "x") && is_axis(parts[1], "y") &&
           is_axis(parts[2], "z");
}

bool Shape::is_quat() const {
    return parts.size() == 4 && parts[0].form == Form::value && first->leaf->quat_part == 0;
}

std::string pascal_case(std::string_view name) {
    std::string joined;
    bool starts_a_word = true;
    for (const unsigned char letter : name) {
        if (std::isalnum(letter) != 0) {
            joined += static_cast<char>(starts_a_word ? std::toupper(letter) : letter);
        }
        starts_a_word = std::isalnum(letter) == 0;
    }
    return joined.empty() || std::isdigit(joined[0]) != 0 ? "_" + joined : joined;
}

std::vector<std::string> struct_names_of(std::span<const RecordType> types) {
    constexpr std::array endings{"Input", "Rules", "Luggage", "Entity", "Event", "Command"};
    std::vector<std::string> names{"Game"};
    for (const RecordType& type : types) {
        std::string name = pascal_case(type.name);
        while (std::ranges::count(names, name) > 0) {
            name += endings.at(static_cast<std::size_t>(type.role));
        }
        names.push_back(name);
    }
    return {names.begin() + 1, names.end()};
}

}  // namespace tactus::detail
