// A record type's flat fields as the tree that a generated struct has.
#pragma once

#include <tactus/sim/game/record_type.hpp>

namespace tactus::detail {

struct Shape {
    enum class Form : std::uint8_t { value, object, array, list };

    static Shape of(const RecordType& type);

    /// Whether it has just the numbers x, y and z.
    bool is_vector() const;

    /// Whether it was declared as a Quat.
    bool is_quat() const;

    std::string name;
    Form form = Form::object;
    const RecordField* first = nullptr;  ///< A value's field, or a list's size.
    int fields = 0;                      ///< How many it spans.
    std::vector<Shape> parts{};          ///< An object's members, or each element.
};

/// "round_over" as "RoundOver". Any character but a letter or a digit separates words.
std::string pascal_case(std::string_view name);

/// A struct name for each type, and no two alike. An event and a command may share their declared
/// name.
std::vector<std::string> struct_names_of(std::span<const RecordType> types);

std::string csharp_bindings(const GameType& game);
std::string typescript_bindings(const GameType& game);

}  // namespace tactus::detail
