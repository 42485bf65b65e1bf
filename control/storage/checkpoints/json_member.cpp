#include <charconv>

#include <fmt/format.h>

#include <tactus/control/storage/checkpoints/json_member.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

template <class Integer>
std::optional<Integer> integer_in(std::string_view text, int base = 10) {
    Integer value = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value, base);
    return parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size()
               ? std::optional(value)
               : std::nullopt;
}

/// Empty for anything but a string.
std::string_view string_in(const nlohmann::json& value) {
    return value.is_string() ? value.get_ref<const std::string&>() : std::string_view{};
}

}  // namespace

void JsonMember::fail(std::string_view cause) const {
    throw InputError(printable(fmt::format("{}: {}", path_.empty() ? "the world" : path_, cause)));
}

JsonMember JsonMember::operator[](const std::string& key) const {
    if (!value_->is_object()) {
        fail("must be an object");
    }
    std::string path = path_.empty() ? key : path_ + "." + key;
    const auto found = value_->find(key);
    if (found == value_->end()) {
        JsonMember(*value_, path).fail("is missing");
    }
    return JsonMember(*found, std::move(path));
}

std::vector<JsonMember> JsonMember::elements(std::size_t most) const {
    if (!value_->is_array() || value_->size() > most) {
        fail(fmt::format("must be an array of at most {}", most));
    }
    std::vector<JsonMember> all;
    all.reserve(value_->size());
    for (const nlohmann::json& element : *value_) {
        all.emplace_back(element, fmt::format("{}[{}]", path_, all.size()));
    }
    return all;
}

bool JsonMember::boolean() const {
    if (!value_->is_boolean()) {
        fail("must be true or false");
    }
    return value_->get<bool>();
}

Number JsonMember::number() const {
    if (value_->is_number_unsigned()) {
        return Number::of(value_->get<std::uint64_t>());
    }
    if (value_->is_number_integer()) {
        return Number::of(value_->get<std::int64_t>());
    }
    if (value_->is_number()) {
        return Number::of(value_->get<double>());
    }
    if (const auto positive = integer_in<std::uint64_t>(string_in(*value_))) {
        return Number::of(*positive);
    }
    if (const auto negative = integer_in<std::int64_t>(string_in(*value_))) {
        return Number::of(*negative);
    }
    fail("must be a number");
}

std::uint64_t JsonMember::whole_bits(std::int64_t min, std::uint64_t max) const {
    const Number given = number();
    const bool fits = given.value < 0
                          ? static_cast<std::int64_t>(given.bits) >= min
                          : std::cmp_greater_equal(given.bits, min) && given.bits <= max;
    if (!given.is_whole || !fits) {
        fail(fmt::format("must be a whole number from {} to {}", min, max));
    }
    return given.bits;
}

std::string JsonMember::text(std::size_t most_bytes) const {
    std::string bytes(string_in(*value_));
    if (value_->is_array()) {
        for (const JsonMember& byte : elements(most_bytes)) {
            bytes.push_back(static_cast<char>(byte.whole<std::uint8_t>()));
        }
    } else if (!value_->is_string() || bytes.size() > most_bytes) {
        fail(fmt::format("must be a string of at most {} bytes", most_bytes));
    }
    return bytes;
}

std::size_t JsonMember::choice(std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, string_in(*value_));
    if (found == names.end()) {
        fail(fmt::format("must be one of: {}", fmt::join(names, ", ")));
    }
    return found - names.begin();
}

void JsonMember::hex(std::span<std::uint8_t> out) const {
    const std::string_view digits = string_in(*value_);
    for (std::size_t index = 0; index < out.size(); ++index) {
        const auto byte = digits.size() == 2 * out.size()
                              ? integer_in<std::uint8_t>(digits.substr(2 * index, 2), 16)
                              : std::nullopt;
        if (!byte) {
            fail(fmt::format("must be a string of {} hexadecimal digits", 2 * out.size()));
        }
        out[index] = *byte;
    }
}

std::uint64_t JsonMember::hex64() const {
    std::array<std::uint8_t, 8> bytes{};
    hex(bytes);
    std::ranges::reverse(bytes);
    return std::bit_cast<std::uint64_t>(bytes);
}

EntityId JsonMember::id() const {
    if (is_null()) {
        return {};
    }
    const std::string_view given = string_in(*value_);
    if (const std::size_t colon = given.find(':'); colon != std::string_view::npos) {
        const auto slot = integer_in<std::uint16_t>(given.substr(0, colon));
        const auto generation = integer_in<std::uint16_t>(given.substr(colon + 1));
        if (slot && generation) {
            return {*slot, *generation};
        }
    }
    fail("must be null, or an id such as \"64:1\": a slot and a generation");
}

nlohmann::ordered_json exact_json(const Number& number) {
    if (!number.is_whole) {
        return number.value;
    }
    if (std::abs(number.value) >= 0x1p53) {
        return number.to_text();
    }
    return static_cast<std::int64_t>(number.bits);
}

nlohmann::ordered_json text_json(std::string_view text) {
    if (valid_utf8(text) == text) {
        return text;
    }
    return std::vector<std::uint8_t>(text.begin(), text.end());
}

std::string hex_json(std::span<const std::uint8_t> bytes) {
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string hex_json(std::uint64_t value) {
    return fmt::format("{:016x}", value);
}

nlohmann::ordered_json id_json(EntityId id) {
    if (id == EntityId{}) {
        return nullptr;
    }
    return fmt::format("{}:{}", id.slot, id.generation);
}

}  // namespace tactus::detail
