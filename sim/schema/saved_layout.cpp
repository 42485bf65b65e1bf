#include <set>
#include <tuple>

#include <tactus/sim/schema/fields.hpp>
#include <tactus/sim/schema/number.hpp>
#include <tactus/sim/schema/saved_layout.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t list_size_bytes = 2;
constexpr std::size_t most_name_bytes = 255;

/// Copies the declared ranges from the type's leaves, and steps past those.
void take_ranges(FieldType& type, std::span<const LeafField>& leaves) {
    if (type.sort == FieldType::Sort::record) {
        for (FieldType& member : type.parts) {
            take_ranges(member, leaves);
        }
    } else if (type.has_elements()) {
        leaves = leaves.subspan(type.has_size() ? 1 : 0);
        for (std::size_t index = 0; index < type.count; ++index) {
            take_ranges(type.parts[0], leaves);
        }
    } else {
        type.min = leaves[0].min;
        type.max = leaves[0].max;
        type.precision = leaves[0].precision;
        leaves = leaves.subspan(bytes_in(type.sort) == 8 ? 2 : 1);
    }
}

/// Sizes stop growing here, so that those of a hostile type cannot overflow.
std::size_t capped_size(std::uint64_t size) {
    return static_cast<std::size_t>(std::min<std::uint64_t>(size, 1U << 30));
}

/// Returns how many values a walk over the whole type visits.
std::size_t lay_out(FieldType& type) {
    std::size_t values = 1;
    type.bytes = type.has_size() ? list_size_bytes : 0;
    const std::uint64_t repeats = type.has_elements() ? type.count : 1;
    for (FieldType& part : type.parts) {
        values = capped_size(values + repeats * lay_out(part));
        part.offset = type.bytes;
        type.bytes = capped_size(type.bytes + repeats * part.bytes);
    }
    if (type.sort <= FieldType::Sort::entity) {
        type.bytes = bytes_in(type.sort);
        if (!takes_a_range(type.sort)) {
            std::tie(type.min, type.max) = full_range(type.sort);
        }
    }
    return values;
}

/// As FieldOptions requires.
bool has_sound_range(const FieldType& type) {
    const auto [lowest, highest] = full_range(type.sort);
    const double width = type.max - type.min;
    // The last Angle is one step short of 180 degrees.
    const bool has_a_value =
        type.sort != FieldType::Sort::angle || type.min + type.precision < 179.995;
    return lowest <= type.min && type.min <= type.max && type.max <= highest && has_a_value &&
           type.precision >= 0 && type.precision <= (highest - lowest) / 2 &&
           (type.sort != FieldType::Sort::real || type.precision == 0 ||
            width / type.precision <= 0x1p24);
}

std::optional<Problem> check_declaration(const FieldType& type) {
    if (type.name.size() > most_name_bytes) {
        return Problem{"a name is over 255 bytes"};
    }
    if (takes_a_range(type.sort) && !has_sound_range(type)) {
        return Problem{"'" + type.name + "' has a range or a precision that its type cannot"};
    }
    if (type.has_size() && type.count > UINT16_MAX) {
        return Problem{"'" + type.name + "' has a capacity over 65,535"};
    }
    if (type.sort == FieldType::Sort::text && type.count > 0 &&
        type.parts[0].sort != FieldType::Sort::uint8) {
        return Problem{"'" + type.name + "' is a text, so its elements must be uint8"};
    }
    std::set<std::string_view> names;
    for (const FieldType& part : type.parts) {
        if (!names.insert(part.name).second) {
            return Problem{"two fields are named '" + part.name + "'"};
        }
        if (std::optional<Problem> problem = check_declaration(part)) {
            return problem;
        }
    }
    return {};
}

void write_type(const FieldType& type, ByteWriter& out) {
    out.sized_bytes(bytes_of(type.name));
    out.u8(static_cast<std::uint8_t>(type.sort));
    if (takes_a_range(type.sort)) {
        for (const double number : {type.min, type.max, type.precision}) {
            out.u64(std::bit_cast<std::uint64_t>(number));
        }
    } else if (type.has_elements()) {
        out.varint(type.count);
    } else if (type.sort == FieldType::Sort::record) {
        out.varint(static_cast<std::uint32_t>(type.parts.size()));
    }
    for (const FieldType& part : type.parts) {
        write_type(part, out);
    }
}

FieldType read_type(ByteReader& in, int depth) {
    FieldType type;
    type.name = text_of(in.sized_bytes());
    type.sort = static_cast<FieldType::Sort>(in.u8());
    if (type.sort > FieldType::Sort::record || depth > max_type_depth) {
        in.fail();
    } else if (takes_a_range(type.sort)) {
        for (double* number : {&type.min, &type.max, &type.precision}) {
            *number = std::bit_cast<double>(in.u64());
        }
    } else if (type.has_elements()) {
        type.count = in.varint();
        type.parts.push_back(read_type(in, depth + 1));
    } else if (type.sort == FieldType::Sort::record) {
        for (std::uint32_t left = in.varint(); left > 0 && in.ok(); --left) {
            type.parts.push_back(read_type(in, depth + 1));
        }
    }
    return type;
}

void add_scalar_leaves(const FieldType& type, std::size_t offset, LeafBuilder& builder) {
    const auto add_as = [&](auto sample) { builder.add({}, offset, sample); };
    switch (type.sort) {
        case FieldType::Sort::boolean: add_as(bool{}); break;
        case FieldType::Sort::int8: add_as(std::int8_t{}); break;
        case FieldType::Sort::uint8: add_as(std::uint8_t{}); break;
        case FieldType::Sort::int16: add_as(std::int16_t{}); break;
        case FieldType::Sort::uint16: add_as(std::uint16_t{}); break;
        case FieldType::Sort::int32: add_as(std::int32_t{}); break;
        case FieldType::Sort::uint32: add_as(std::uint32_t{}); break;
        case FieldType::Sort::fixed: add_as(Fixed{}); break;
        case FieldType::Sort::angle: add_as(Angle{}); break;
        case FieldType::Sort::real: add_as(float{}); break;
        case FieldType::Sort::entity: add_as(EntityId{}); break;
        default: add_as(std::uint64_t{});
    }
    if (takes_a_range(type.sort)) {
        LeafField& leaf = builder.layout.leaves.back();
        leaf.min = type.min;
        leaf.max = type.max;
        leaf.precision = type.precision;
    }
}

/// Adds the leaves that the game's own declaration had, at their packed offsets.
void add_packed_leaves(const FieldType& type, std::size_t offset, LeafBuilder& builder) {
    if (type.sort == FieldType::Sort::record) {
        for (const FieldType& member : type.parts) {
            add_packed_leaves(member, offset + member.offset, builder);
        }
    } else if (type.has_elements()) {
        if (type.has_size()) {
            builder.add_leaf({}, offset, Scalar::u16, ValueType::list_size, 0, type.count);
        }
        const std::size_t first = builder.layout.leaves.size();
        for (std::size_t index = 0; index < type.count; ++index) {
            add_packed_leaves(type.parts[0], offset + offset_of_element(type, index), builder);
        }
        if (type.has_size()) {
            builder.mark_elements(first, type.count, offset);
        }
    } else {
        add_scalar_leaves(type, offset, builder);
    }
}

Layout packed_layout(const SavedLayout& saved) {
    Layout layout{.name = saved.type.name, .defaults = saved.defaults};
    // A spare byte, so that an empty struct has an address to be copied from.
    layout.defaults.push_back(0);
    LeafBuilder builder{layout};
    add_packed_leaves(saved.type, 0, builder);
    return layout;
}

}  // namespace

SavedLayout SavedLayout::of(const Layout& layout, std::size_t first_leaf) {
    SavedLayout saved{{.parts = layout.field_types, .name = layout.name}};
    std::span<const LeafField> leaves = std::span(layout.leaves).subspan(first_leaf);
    for (const LeafField& leaf : leaves) {
        const std::uint8_t* at = layout.defaults.data() + leaf.offset;
        saved.defaults.insert(saved.defaults.end(), at, at + bytes_in(leaf.scalar));
    }
    take_ranges(saved.type, leaves);
    lay_out(saved.type);
    return saved;
}

void SavedLayout::write(ByteWriter& out) const {
    write_type(type, out);
    out.bytes(defaults);
}

SavedLayout SavedLayout::read(ByteReader& in, std::size_t most_bytes) {
    SavedLayout saved{read_type(in, 0)};
    if (!in.ok() || measure(saved.type, most_bytes)) {
        in.fail();
        return {};
    }
    const Bytes given = in.bytes(saved.type.bytes);
    if (!in.ok() || !is_well_formed(saved.type, given.data())) {
        in.fail();
        return {};
    }
    saved.defaults.assign(given.begin(), given.end());
    return saved;
}

std::optional<Problem> measure(FieldType& type, std::size_t most_bytes) {
    if (type.sort != FieldType::Sort::record) {
        return Problem{"it must be a struct"};
    }
    const std::size_t values = lay_out(type);
    // Empty structs take no bytes, so an array of them could make a short input slow to walk.
    if (type.bytes > most_bytes || values > (type.bytes + 8) * max_type_depth) {
        return Problem{"it is larger than any game can declare"};
    }
    return check_declaration(type);
}

std::string_view name_of(FieldType::Sort sort) {
    constexpr std::array<std::string_view, 17> names{
        "bool",  "int8",  "uint8", "int16",  "uint16", "int32", "uint32", "int64", "uint64",
        "fixed", "angle", "float", "entity", "text",   "list",  "array",  "struct"};
    return names[static_cast<std::size_t>(sort)];
}

bool takes_a_range(FieldType::Sort sort) {
    return (sort >= FieldType::Sort::int8 && sort <= FieldType::Sort::int32) ||
           (sort >= FieldType::Sort::fixed && sort <= FieldType::Sort::real);
}

std::size_t offset_of_element(const FieldType& type, std::size_t index) {
    return type.parts[0].offset + index * type.parts[0].bytes;
}

std::size_t element_count(const FieldType& type, const std::uint8_t* value) {
    return type.has_size() ? load<std::uint16_t>(value) : type.count;
}

bool is_well_formed(const FieldType& type, const std::uint8_t* value) {
    if (type.has_elements()) {
        for (std::size_t index = 0; index < type.count; ++index) {
            if (!is_well_formed(type.parts[0], value + offset_of_element(type, index))) {
                return false;
            }
        }
        return element_count(type, value) <= type.count;
    }
    return (type.sort != FieldType::Sort::boolean || *value <= 1) &&
           std::ranges::all_of(type.parts, [&](const FieldType& member) {
               return is_well_formed(member, value + member.offset);
           });
}

bool same_value(const FieldType& type, const std::uint8_t* first, const std::uint8_t* second) {
    if (type.sort == FieldType::Sort::record) {
        return std::ranges::all_of(type.parts, [&](const FieldType& member) {
            return same_value(member, first + member.offset, second + member.offset);
        });
    }
    if (!type.has_elements()) {
        return std::equal(first, first + type.bytes, second);
    }
    const std::size_t count = element_count(type, first);
    for (std::size_t index = 0; index < count; ++index) {
        const std::size_t offset = offset_of_element(type, index);
        if (!same_value(type.parts[0], first + offset, second + offset)) {
            return false;
        }
    }
    return count == element_count(type, second);
}

std::vector<std::uint8_t> written_by(FunctionRef<void(ByteWriter&)> write) {
    for (std::size_t room = 1024;; room *= 4) {
        std::vector<std::uint8_t> buffer(room);
        ByteWriter out(buffer);
        write(out);
        if (out.ok()) {
            return {out.written().begin(), out.written().end()};
        }
    }
}

PackedCodec::PackedCodec(const SavedLayout& layout, Precision precision)
    : message_(packed_layout(layout), precision, SIZE_MAX) {}

std::optional<Packed> PackedCodec::decode(Bytes encoded) const {
    Packed value(message_.layout().size());
    ByteReader in(encoded);
    message_.decode(in, value.data());
    value.pop_back();
    return in.finished() ? std::optional(std::move(value)) : std::nullopt;
}

std::vector<std::uint8_t> PackedCodec::encode(const Packed& value) const {
    return written_by([&](ByteWriter& out) { message_.encode(value.data(), out); });
}

}  // namespace tactus::detail
