// A game's structs in C#, each with the code that reads and writes it field by field. Nothing in
// them needs reflection, so they are safe under ahead-of-time compilation.
#include <fmt/format.h>

#include <tactus/app/studio/shape.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// The C# type, and the name of the cursor's call that reads it.
std::pair<std::string_view, std::string_view> csharp_value(const RecordField& field) {
    switch (field.sort) {
        using enum RecordField::Sort;
        case boolean: return {"bool", "Boolean"};
        case number: return {"float", "Number"};
        case entity: return {"Tactus.EntityId", "Entity"};
        case text: return {"string", "Text"};
        default:
            return field.leaf->value_type == ValueType::bits ? std::pair{"long", "Long"}
                                                             : std::pair{"int", "Integer"};
    }
}

class StructWriter {
public:
    StructWriter(std::string name, int depth) : name_(std::move(name)), indent_(4 * depth, ' ') {}

    /// `heading` is what follows the struct's name, and `more` any further members.
    std::string write(const Shape& shape, std::string_view heading, std::string_view more) {
        for (const Shape& part : shape.parts) {
            // A member may not have its struct's name.
            const std::string member =
                pascal_case(part.name) + (pascal_case(part.name) == name_ ? "Value" : "");
            const std::string type = type_of(part, member + "Data");
            members_ += fmt::format("{}    public {} {};\n", indent_, type, member);
            add_access(part, type, member, 0);
        }
        return fmt::format(
            "{0}public struct {1}{2}\n{0}{{\n{3}{4}\n{5}"
            "{0}    public void ReadFields(ref Tactus.Cursor from)\n{0}    {{\n{6}{0}    }}\n\n"
            "{0}    public void WriteFields(ref Tactus.Cursor to)\n{0}    {{\n{7}{0}    "
            "}}\n{0}}}\n",
            indent_, name_, heading, nested_, members_, more, reads_, writes_);
    }

private:
    std::string type_of(const Shape& shape, const std::string& name_if_new) {
        if (shape.form == Shape::Form::value) {
            return std::string(csharp_value(*shape.first).first);
        }
        if (shape.form != Shape::Form::object) {
            return type_of(shape.parts.front(), name_if_new) + "[]";
        }
        if (shape.is_vector()) {
            return "Tactus.Vector";
        }
        if (shape.is_quat()) {
            return "Tactus.Quat";
        }
        const std::string name = name_if_new + (name_if_new == name_ ? "Part" : "");
        nested_ +=
            StructWriter(name, static_cast<int>(indent_.size()) / 4 + 1).write(shape, "", "") +
            "\n";
        return name;
    }

    void add_access(const Shape& shape, const std::string& type, const std::string& place,
                    int depth) {
        const auto add = [&](const std::string& read, const std::string& write) {
            const std::string margin = indent_ + std::string(8 + 4 * depth, ' ');
            reads_ += margin + read + "\n";
            writes_ += margin + write + "\n";
        };
        if (shape.form == Shape::Form::value) {
            add(fmt::format("{} = from.{}();", place, csharp_value(*shape.first).second),
                fmt::format("to.Put({});", place));
            return;
        }
        if (shape.form == Shape::Form::object) {
            add(place + ".ReadFields(ref from);", place + ".WriteFields(ref to);");
            return;
        }

        const Shape& element = shape.parts.front();
        const std::string element_type = type.substr(0, type.size() - 2);
        const bool is_list = shape.form == Shape::Form::list;
        const std::size_t room = shape.parts.size();
        const std::string count = fmt::format("Tactus.Cursor.Count({}, {})", place, room);
        add(fmt::format("{} = from.Elements<{}>({});", place, element_type,
                        is_list ? "from.Integer()" : std::to_string(room)),
            is_list ? fmt::format("to.Put({});", count)
                    : "// Elements left out keep their defaults.");
        const std::string loop =
            fmt::format("for (int i{0} = 0; i{0} < {1}; i{0}++)", depth, count);
        add(loop, loop);
        add("{", "{");
        add_access(element, element_type, fmt::format("{}[i{}]", place, depth), depth + 1);
        add("}", "}");
        const std::string skip = fmt::format(".Skip(({} - {}) * {});", room, count, element.fields);
        add("from" + skip, "to" + skip);
    }

    std::string name_;
    std::string indent_;
    std::string nested_;
    std::string members_;
    std::string reads_;
    std::string writes_;
};

}  // namespace

std::string csharp_bindings(const GameType& game) {
    constexpr std::array interfaces{"IInput",  "IRules", "ILuggage",
                                    "IEntity", "IEvent", "ICommand"};
    const std::vector<RecordType> types = record_types_of(game);
    const std::vector<std::string> names = struct_names_of(types);
    std::string text = fmt::format(
        "// <auto-generated> by `bindings csharp` from the game {}. </auto-generated>\n"
        "namespace {}\n{{\n    public static class Game\n    {{\n"
        "        public const string Build = \"{:016x}\";\n    }}\n",
        string_literal(game.name), pascal_case(game.name), game.build_id);
    for (std::size_t index = 0; index < types.size(); ++index) {
        text += "\n" +
                StructWriter(names[index], 1)
                    .write(Shape::of(types[index]),
                           fmt::format(" : Tactus.{}",
                                       interfaces.at(static_cast<std::size_t>(types[index].role))),
                           fmt::format("        public int TypeNumber() {{ return "
                                       "Tactus.Library.Type(Game.Build, {}); }}\n\n",
                                       index));
    }
    return text + "}\n";
}

}  // namespace tactus::detail
