// Room for the worst case, which takes memory only once it is written. The rest of a match is in
// huge pages, where room costs the same whether it is used or not.
#pragma once

#include <utility>

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// Its bytes are unset.
class LazyPages {
    static std::uint8_t* from_heap(std::size_t size) { return new std::uint8_t[size]; }
    static void to_heap(MutableBytes bytes) { delete[] bytes.data(); }

public:
    /// A server program replaces these, before it makes a match, with ones that map pages.
    static inline std::uint8_t* (*allocate)(std::size_t size) = from_heap;
    static inline void (*release)(MutableBytes bytes) = to_heap;

    explicit LazyPages(std::size_t size) : bytes_(allocate(size), size) {}
    LazyPages(const LazyPages&) = delete;
    LazyPages& operator=(const LazyPages&) = delete;
    ~LazyPages() { release(bytes_); }

    MutableBytes bytes() const { return bytes_; }

private:
    MutableBytes bytes_;
};

}  // namespace tactus::detail
