// Linked into a server program beside mimalloc, which then serves all of its allocations.
#include <mimalloc.h>
#include <sys/mman.h>

#include <tactus/control/support/allocation_meter.hpp>
#include <tactus/control/support/heap.hpp>
#include <tactus/core/lazy_pages.hpp>

namespace {

using tactus::detail::AllocationMeter;
using tactus::detail::Heap;
using tactus::detail::LazyPages;

/// A shard touches a little of each of thousands of players, so with small pages it spends a tenth
/// of its time walking page tables, and so does a thread of bots. mimalloc never gives a huge page
/// back, so a host turns this off again, and asks for them match by match.
/// MIMALLOC_LARGE_OS_PAGES=0 turns both off.
[[gnu::constructor]] void ask_for_huge_pages() {
    mi_option_set_enabled_default(mi_option_large_os_pages, true);
    // Otherwise each thread's first 32 MB never get them, and matches are built on many threads.
    mi_option_set_default(mi_option_eager_commit_delay, 0);
}

[[gnu::constructor]] void offer_heap() {
    Heap::use_small_pages = [] {
        Heap::allows_huge_pages = mi_option_is_enabled(mi_option_large_os_pages);
        mi_option_disable(mi_option_large_os_pages);
        // Memory that comes and goes with each round of history is not worth a page fault each
        // time.
        mi_option_set(mi_option_decommit_delay, 2000);
    };
    Heap::usable_size = mi_usable_size;
    Heap::give_back = [] {
        const long delay = mi_option_get(mi_option_decommit_delay);
        mi_option_set(mi_option_decommit_delay, 0);
        mi_collect(true);
        mi_option_set(mi_option_decommit_delay, delay);
    };
}

[[gnu::constructor]] void offer_lazy_pages() {
    LazyPages::allocate = [](std::size_t size) {
        if (AllocationMeter* const meter = AllocationMeter::current) {
            meter->add(static_cast<std::int64_t>(size));
        }
        void* const pages =
            ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED) {
            throw std::bad_alloc();
        }
        ::madvise(pages, size, MADV_NOHUGEPAGE);
        return static_cast<std::uint8_t*>(pages);
    };
    LazyPages::release = [](std::span<std::uint8_t> bytes) {
        if (AllocationMeter* const meter = AllocationMeter::current) {
            meter->subtract(std::ssize(bytes));
        }
        ::munmap(bytes.data(), bytes.size());
    };
}

[[gnu::constructor]] void announce_metering() {
    // Unless the game has operators of its own, in which case nothing reports to the meter.
    AllocationMeter::is_reported_to = true;
    const AllocationMeter meter;
    void* const volatile block = ::operator new(1);
    AllocationMeter::is_reported_to = meter.bytes() > 0;
    ::operator delete(block);
}

/// Without an alignment, it is the usual one.
void* allocate(std::size_t size, std::align_val_t alignment = {}) {
    AllocationMeter* const meter = AllocationMeter::current;
    void* const block = alignment == std::align_val_t{}
                            ? mi_malloc(size)
                            : mi_malloc_aligned(size, static_cast<std::size_t>(alignment));
    if (meter != nullptr) {
        try {
            meter->add(static_cast<std::int64_t>(block != nullptr ? mi_usable_size(block) : size));
        } catch (const std::bad_alloc&) {
            mi_free(block);
            throw;
        }
        meter->note_place(block, size);
    }
    return block != nullptr ? block : throw std::bad_alloc();
}

void release(void* block) {
    if (AllocationMeter* const meter = AllocationMeter::current) {
        meter->subtract(static_cast<std::int64_t>(mi_usable_size(block)));
    }
    mi_free(block);
}

}  // namespace

// mimalloc's own operators abort when memory runs out, where a host must refuse the one request.
// These throw, and report to the meter. They are weak, so that a game may still have its own.

[[gnu::weak]] void* operator new(std::size_t size) {
    return allocate(size);
}

[[gnu::weak]] void* operator new(std::size_t size, std::align_val_t alignment) {
    return allocate(size, alignment);
}

[[gnu::weak]] void operator delete(void* block) noexcept {
    release(block);
}

[[gnu::weak]] void operator delete(void* block, std::size_t /*size*/) noexcept {
    release(block);
}

[[gnu::weak]] void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
    release(block);
}

[[gnu::weak]] void operator delete(void* block, std::size_t /*size*/,
                                   std::align_val_t /*alignment*/) noexcept {
    release(block);
}

[[gnu::weak]] void* operator new[](std::size_t size) {
    return allocate(size);
}

[[gnu::weak]] void* operator new[](std::size_t size, std::align_val_t alignment) {
    return allocate(size, alignment);
}

[[gnu::weak]] void operator delete[](void* block) noexcept {
    release(block);
}

[[gnu::weak]] void operator delete[](void* block, std::size_t /*size*/) noexcept {
    release(block);
}

[[gnu::weak]] void operator delete[](void* block, std::align_val_t /*alignment*/) noexcept {
    release(block);
}

[[gnu::weak]] void operator delete[](void* block, std::size_t /*size*/,
                                     std::align_val_t /*alignment*/) noexcept {
    release(block);
}
