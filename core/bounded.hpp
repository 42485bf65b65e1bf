// A string and a list of bounded size that hold no pointers, so they can be fields of a world.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tactus {

/// Up to `Capacity` elements. What lies past the size means nothing.
template <class T, std::size_t Capacity>
struct List {
    static_assert(Capacity < 65536, "a List holds at most 65,535 elements");

    std::uint16_t count = 0;
    std::array<T, Capacity> items{};

    /// False, and no change, if the list is full.
    constexpr bool push_back(const T& item) {
        if (count == Capacity) {
            return false;
        }
        items[count++] = item;
        return true;
    }

    /// False, and no change, if there are too many.
    constexpr bool assign(std::span<const T> source) {
        if (source.size() > Capacity) {
            return false;
        }
        *this = {static_cast<std::uint16_t>(source.size())};
        std::ranges::copy(source, items.begin());
        return true;
    }

    /// Removes one element and keeps the order of the rest. An index past the end does nothing.
    constexpr void erase(std::size_t index) {
        if (index < count) {
            std::move(begin() + index + 1, end(), begin() + index);
            items[--count] = T{};
        }
    }

    constexpr std::size_t size() const { return count; }
    constexpr bool empty() const { return count == 0; }
    constexpr T& operator[](std::size_t index) { return items[index]; }
    constexpr const T& operator[](std::size_t index) const { return items[index]; }
    constexpr T* begin() { return items.data(); }
    constexpr T* end() { return items.data() + count; }
    constexpr const T* begin() const { return items.data(); }
    constexpr const T* end() const { return items.data() + count; }

    friend constexpr bool operator==(const List& a, const List& b) {
        return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }
};

/// Up to `Capacity` bytes of UTF-8. Longer text is cut between two characters.
template <std::size_t Capacity>
struct Text {
    List<std::uint8_t, Capacity> bytes;

    constexpr Text() = default;
    constexpr Text(const char* text) : Text(std::string_view{text}) {}
    constexpr Text(std::string_view text) {
        std::size_t size = std::min(text.size(), Capacity);
        while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) {
            --size;
        }
        for (const char byte : text.substr(0, size)) {
            bytes.push_back(static_cast<std::uint8_t>(byte));
        }
    }

    std::string_view view() const {
        return {reinterpret_cast<const char*>(bytes.begin()), bytes.size()};
    }

    friend constexpr bool operator==(const Text&, const Text&) = default;
};

}  // namespace tactus
