// The type of a field as the game wrote it: a tree, where a Layout's leaves are flat. A saved world
// carries these, so that a program without the game's structs can read it by name.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tactus::detail {

struct FieldType {
    /// The numbers are stored. A Step is an int64, a Seat a uint16, and a Vec3 a record.
    enum class Sort : std::uint8_t {
        boolean,
        int8,
        uint8,
        int16,
        uint16,
        int32,
        uint32,
        int64,
        uint64,
        fixed,
        angle,
        real,
        entity,
        text,
        list,
        array,
        record,
    };

    Sort sort = Sort::record;

    /// A record's members, or the one element type of a text, list or array.
    std::vector<FieldType> parts{};
    std::uint32_t count = 0;  ///< The capacity of a text, list or array.

    std::string name{};                       ///< Empty for an element.
    std::vector<std::string> former_names{};  ///< From `was`. They are not stored.
    bool is_seat = false;                     ///< Nor is this.

    // The rest is filled in only within a SavedLayout.
    double min = 0;
    double max = 0;
    double precision = 0;
    std::size_t bytes = 0;   ///< Packed: its leaves in order, with nothing between them.
    std::size_t offset = 0;  ///< In the packed record that it is a member of.

    bool is_number() const { return sort <= Sort::real; }
    bool is_whole() const { return sort <= Sort::uint64; }
    bool has_size() const { return sort == Sort::text || sort == Sort::list; }
    bool has_elements() const { return has_size() || sort == Sort::array; }
};

}  // namespace tactus::detail
