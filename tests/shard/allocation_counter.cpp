#include "shard/allocation_counter.hpp"

#include <atomic>
#include <cerrno>
#include <cstddef>

namespace tactus::detail {
namespace {

thread_local bool thread_is_counted = false;
std::atomic<std::uint64_t> allocation_count{0};

void note_allocation() {
    if (thread_is_counted) {
        ++allocation_count;
    }
}

}  // namespace

void count_allocations_of_this_thread() {
    thread_is_counted = true;
}

std::uint64_t allocations_counted() {
    return allocation_count;
}

}  // namespace tactus::detail

// NOLINTBEGIN(readability-identifier-naming): the C library's and the sanitizers' names
extern "C" {

#ifdef TACTUS_SANITIZED

// A sanitizer owns the allocator, and calls this after each allocation.
void __sanitizer_malloc_hook(const volatile void* /*block*/, std::size_t /*size*/) {
    tactus::detail::note_allocation();
}

#else

// These stand in front of glibc's, and every form of `new` ends in one of them.
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
    tactus::detail::note_allocation();
    return __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
    tactus::detail::note_allocation();
    return __libc_calloc(count, size);
}

void* realloc(void* block, std::size_t size) noexcept {
    tactus::detail::note_allocation();
    return __libc_realloc(block, size);
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
    tactus::detail::note_allocation();
    return __libc_memalign(alignment, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return memalign(alignment, size);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
    *block = memalign(alignment, size);
    return *block != nullptr ? 0 : ENOMEM;
}

#endif
}
// NOLINTEND(readability-identifier-naming)
