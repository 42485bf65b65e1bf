#include <bit>

#include <endian.h>
#include <fmt/core.h>
#include <sodium.h>

#include <tactus/control/storage/sql/postgres_values.hpp>
#include <tactus/core/bytes.hpp>

namespace tactus::detail::sql {
namespace {

// The built-in types' ids never change.
enum TypeId : unsigned {
    bool_id = 16,
    int8_id = 20,
    int2_id = 21,
    int4_id = 23,
    text_id = 25,
    json_id = 114,
    float4_id = 700,
    timestamptz_id = 1184,
};

struct KnownType {
    TypeId id;
    std::string_view name;
};

/// By Type.
constexpr std::array<KnownType, 5> known_types{{{int8_id, "int8"},
                                                {float4_id, "float4"},
                                                {text_id, "text"},
                                                {json_id, "json"},
                                                {timestamptz_id, "timestamptz"}}};

/// A timestamp counts microseconds from here.
constexpr WallTime year_2000{std::chrono::sys_days{std::chrono::year{2000} / 1 / 1}};

void append_32(std::string& out, std::uint64_t value) {
    const std::uint32_t big_endian = htobe32(static_cast<std::uint32_t>(value));
    out.append(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
}

void append_sized_64(std::string& out, std::uint64_t value) {
    append_32(out, 8);
    append_32(out, value >> 32);
    append_32(out, value);
}

void append_element(std::string& out, const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value.content)) {
        append_sized_64(out, *integer);
    } else if (const auto* real = std::get_if<float>(&value.content)) {
        append_32(out, 4);
        append_32(out, std::bit_cast<std::uint32_t>(*real));
    } else if (const auto* time = std::get_if<WallTime>(&value.content)) {
        append_sized_64(out, (*time - year_2000) / 1us);
    } else if (const auto* given = std::get_if<std::string_view>(&value.content)) {
        std::string spare;
        const std::string_view text = storable(*given, spare);
        append_32(out, text.size());
        out += text;
    } else {
        append_32(out, UINT32_MAX);
    }
}

}  // namespace

std::optional<std::string> postgres_text(const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value.content)) {
        return std::to_string(*integer);
    }
    if (const auto* real = std::get_if<float>(&value.content)) {
        return fmt::format("{}", *real);
    }
    if (const auto* time = std::get_if<WallTime>(&value.content)) {
        return to_string(*time);
    }
    if (const auto* text = std::get_if<std::string_view>(&value.content)) {
        std::string spare;
        return std::string(storable(*text, spare));
    }
    if (const auto* bytes = std::get_if<Bytes>(&value.content)) {
        std::string hex = "\\x" + std::string(2 * bytes->size(), '0');
        sodium_bin2hex(hex.data() + 2, hex.size() - 1, bytes->data(), bytes->size());
        return hex;
    }
    return std::nullopt;
}

std::string postgres_array(Type type, std::span<const Value> values, std::size_t stride) {
    const std::size_t count = (values.size() + stride - 1) / stride;
    std::string out;
    out.reserve(20 + count * 12);
    append_32(out, 1);  // Dimensions.
    append_32(out, 1);  // It may hold nulls.
    append_32(out, known_types[static_cast<int>(type)].id);
    append_32(out, count);
    append_32(out, 1);  // The first index.
    for (std::size_t index = 0; index < values.size(); index += stride) {
        append_element(out, values[index]);
    }
    return out;
}

std::string_view postgres_name(Type type) {
    return known_types[static_cast<int>(type)].name;
}

Cell postgres_cell(unsigned type_id, std::string_view bytes) {
    const auto integer = [&] {
        std::uint64_t value = !bytes.empty() && (bytes.front() & 0x80) != 0 ? UINT64_MAX : 0;
        for (const std::uint8_t byte : bytes_of(bytes)) {
            value = value << 8 | byte;
        }
        return static_cast<std::int64_t>(value);
    };
    switch (type_id) {
        case bool_id:
        case int2_id:
        case int4_id:
        case int8_id: return {integer()};
        case float4_id: return {std::bit_cast<float>(static_cast<std::uint32_t>(integer()))};
        case timestamptz_id: return {year_2000.time_since_epoch().count() + integer() / 1000};
        default: return {std::string(bytes)};
    }
}

}  // namespace tactus::detail::sql
