// A game's struct as a checkpoint describes it, and values in that form. They are packed: the
// leaves in their declared order, each in 1, 2 or 4 bytes.
#pragma once

#include <tactus/core/function_ref.hpp>
#include <tactus/core/result.hpp>
#include <tactus/sim/schema/message_type.hpp>

namespace tactus::detail {

using Packed = std::vector<std::uint8_t>;

/// How deep the types in a checkpoint may nest. A deeper one is refused, so that walking it cannot
/// overflow the stack.
inline constexpr int max_type_depth = 32;

struct SavedLayout {
    FieldType type;  ///< A record, with the struct's name.
    Packed defaults{};

    /// `first_leaf` is where the game's own fields begin.
    static SavedLayout of(const Layout& layout, std::size_t first_leaf = 0);

    void write(ByteWriter& out) const;

    /// Damage fails the reader, and so does a struct of more than `most_bytes`.
    static SavedLayout read(ByteReader& in, std::size_t most_bytes);
};

/// Works out the sizes and offsets in a type from outside. A problem if no game could have it.
std::optional<Problem> measure(FieldType& type, std::size_t most_bytes);

/// "int32", "list" and so on.
std::string_view name_of(FieldType::Sort sort);

/// Whether a game can give the sort a range and a precision.
bool takes_a_range(FieldType::Sort sort);

/// Where an element is in a packed text, list or array.
std::size_t offset_of_element(const FieldType& type, std::size_t index);

/// How many elements a packed text, list or array has.
std::size_t element_count(const FieldType& type, const std::uint8_t* value);

/// Whether every bool is 0 or 1, and every size is within its capacity.
bool is_well_formed(const FieldType& type, const std::uint8_t* value);

/// What lies past a list's size does not count.
bool same_value(const FieldType& type, const std::uint8_t* first, const std::uint8_t* second);

/// What `write` writes, however long. It may be called more than once.
std::vector<std::uint8_t> written_by(FunctionRef<void(ByteWriter&)> write);

/// Turns luggage, an instruction or an outcome from its wire form into a packed value, and back.
class PackedCodec {
public:
    PackedCodec(const SavedLayout& layout, Precision precision);

    /// None if the bytes are not one such struct.
    std::optional<Packed> decode(Bytes encoded) const;
    std::vector<std::uint8_t> encode(const Packed& value) const;

private:
    MessageType message_;
};

}  // namespace tactus::detail
