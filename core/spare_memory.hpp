// Memory that a new match has allocated and does not need until it has more players. A host leaves
// it to the system until then.
#pragma once

#include <vector>

#include <tactus/core/bytes.hpp>
#include <tactus/core/function_ref.hpp>

namespace tactus::detail {

/// Its bytes are zero, or are written before they are read.
struct SpareMemory {
    int first_seat = 0;  ///< It is not needed while no seat from this one on has been taken.
    Bytes bytes;
    bool is_whole_allocation = true;

    using Visitor = FunctionRef<void(const SpareMemory&)>;

    template <class T>
    static SpareMemory of(int first_seat, const std::vector<T>& items) {
        return {
            first_seat,
            {reinterpret_cast<const std::uint8_t*>(items.data()), items.capacity() * sizeof(T)}};
    }

    /// For a buffer that fills from its start, in proportion to the seats that are taken. An empty
    /// match keeps its first part, and a match with half of its seats taken needs it all.
    static void share_out(Bytes buffer, int seats, Visitor visit) {
        constexpr int parts = 8;
        const std::size_t each = buffer.size() / parts;
        for (int part = 1; part < parts; ++part) {
            visit({(part - 1) * seats / (2 * parts), buffer.subspan(part * each, each), false});
        }
    }
};

}  // namespace tactus::detail
