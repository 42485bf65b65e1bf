// Reads the JSON form of a checkpoint, and names the member in each complaint. Beside each reader
// is the writer that it undoes.
#pragma once

#include <nlohmann/json.hpp>

#include <tactus/core/ids.hpp>
#include <tactus/sim/schema/number.hpp>

namespace tactus::detail {

/// Every call throws an InputError if the value is not what it asks for.
class JsonMember {
public:
    /// The value must outlive it.
    explicit JsonMember(const nlohmann::json& value, std::string path = {})
        : value_(&value), path_(std::move(path)) {}

    [[noreturn]] void fail(std::string_view cause) const;

    const nlohmann::json& json() const { return *value_; }
    bool is_null() const { return value_->is_null(); }

    JsonMember operator[](const std::string& key) const;
    std::vector<JsonMember> elements(std::size_t most) const;

    bool boolean() const;

    /// A JSON number, or a whole number's digits in a string.
    Number number() const;

    template <std::integral T>
    T whole(T min = std::numeric_limits<T>::min(), T max = std::numeric_limits<T>::max()) const {
        return static_cast<T>(whole_bits(min, max));
    }

    /// A string, or an array of bytes.
    std::string text(std::size_t most_bytes) const;

    /// The index of the string among the names.
    std::size_t choice(std::span<const std::string_view> names) const;

    /// Hexadecimal digits, two for each byte.
    void hex(std::span<std::uint8_t> out) const;
    std::uint64_t hex64() const;

    EntityId id() const;

private:
    std::uint64_t whole_bits(std::int64_t min, std::uint64_t max) const;

    const nlohmann::json* value_;
    std::string path_;
};

/// Past 2^53 it is a string, since most tools would round it as a number.
nlohmann::ordered_json exact_json(const Number& number);

/// An array of bytes, if it is not UTF-8.
nlohmann::ordered_json text_json(std::string_view text);

std::string hex_json(std::span<const std::uint8_t> bytes);
std::string hex_json(std::uint64_t value);

/// "slot:generation", or null for none.
nlohmann::ordered_json id_json(EntityId id);

}  // namespace tactus::detail
