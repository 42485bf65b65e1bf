// A game's structs as other languages see them: numbered types, each a flat list of fields. The C
// API gives these, and the bindings are generated from them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tactus/sim/world/game_type.hpp>

namespace tactus::detail {

/// One lane, or the several that make a 64-bit number or a text.
struct RecordField {
    /// The numbers are the C API's.
    enum class Sort : std::uint8_t { boolean, integer, number, entity, text };

    std::string path;
    Sort sort = Sort::integer;
    const LeafField* leaf = nullptr;  ///< The first.
    bool is_wide = false;

    /// Zero for a text.
    double number(const std::uint8_t* object) const;
    void set_number(std::uint8_t* object, double value) const;

    /// Empty for all but a text.
    std::string_view text(const std::uint8_t* object) const;
    void set_text(std::uint8_t* object, std::string_view value) const;
};

struct RecordType {
    /// The numbers are the C API's.
    enum class Role : std::uint8_t { input, rules, luggage, entity, event, command };

    Role role = Role::input;
    int index = 0;  ///< Among the game's types of that role.
    std::string name;
    const Layout* layout = nullptr;
    std::vector<RecordField> fields{};  ///< Without an entity's header.
};

/// In the order of their roles. The game must outlive them.
std::vector<RecordType> record_types_of(const GameType& game);

}  // namespace tactus::detail
