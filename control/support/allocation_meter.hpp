// Counts what one thread allocates, to learn what something takes by making it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <new>
#include <span>
#include <utility>

#include <malloc.h>

namespace tactus::detail {

/// A server program's `operator new` reports to it. In a program without that, such as a test under
/// a sanitizer, it goes by the growth of the C library's heap, which all threads share.
class AllocationMeter {
public:
    /// An allocation that would pass the ceiling throws std::bad_alloc.
    explicit AllocationMeter(std::int64_t ceiling = std::numeric_limits<std::int64_t>::max())
        : ceiling_(ceiling),
          heap_before_(is_reported_to ? 0 : heap_bytes()),
          outer_(std::exchange(current, this)) {}
    AllocationMeter(const AllocationMeter&) = delete;
    ~AllocationMeter() { current = outer_; }

    /// Allocated and not freed, so far. After a failure, with the allocation that failed.
    std::int64_t bytes() const {
        return std::max<std::int64_t>(is_reported_to ? bytes_ : heap_bytes() - heap_before_, 0);
    }

    static constexpr std::size_t huge_page_bytes = 2 << 20;

    /// The addresses of the huge pages that would hold it all, or the first 256 of them.
    std::span<const std::uintptr_t> huge_pages() const {
        return std::span(huge_pages_).first(page_count_);
    }

    // For `operator new` and `operator delete`.
    static inline constinit bool is_reported_to = false;
    static inline constinit thread_local AllocationMeter* current = nullptr;

    void add(std::int64_t bytes) {
        bytes_ += bytes;
        if (bytes_ > ceiling_) {
            current = outer_;  // What is freed on the way out does not lower the figure.
            throw std::bad_alloc();
        }
    }

    void subtract(std::int64_t bytes) { bytes_ -= bytes; }

    void note_place(const void* block, std::size_t size) {
        const auto start = reinterpret_cast<std::uintptr_t>(block);
        for (std::uintptr_t page = start & ~(huge_page_bytes - 1);
             block != nullptr && page < start + size && page_count_ < huge_pages_.size();
             page += huge_page_bytes) {
            if (std::ranges::count(huge_pages(), page) == 0) {
                huge_pages_[page_count_++] = page;
            }
        }
    }

private:
    static std::int64_t heap_bytes() {
        const struct mallinfo2 heap = ::mallinfo2();
        return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
    }

    std::int64_t ceiling_;
    std::int64_t heap_before_;
    std::int64_t bytes_ = 0;
    AllocationMeter* outer_;
    std::array<std::uintptr_t, 256> huge_pages_{};
    std::size_t page_count_ = 0;
};

}  // namespace tactus::detail
