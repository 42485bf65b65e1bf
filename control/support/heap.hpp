// What a host asks of the program's allocator. With any other than Tactus's own, each does nothing.
#pragma once

#include <cstddef>

namespace tactus::detail {

struct Heap {
    /// From now on no memory is in huge pages unless it is put there, so that all of it can be
    /// given back.
    static inline void (*use_small_pages)() = [] {};

    /// Whether the operator allows any memory to be put there.
    static inline bool allows_huge_pages = true;

    /// The size of a block from `operator new`, with its padding.
    static inline std::size_t (*usable_size)(const void* block) = [](const void*) {
        return std::size_t{0};
    };

    /// Returns to the system what this thread has allocated, and any thread has freed.
    static inline void (*give_back)() = [] {};
};

}  // namespace tactus::detail
