// Counts the heap allocations of chosen threads, those made inside C libraries included.
#pragma once

#include <cstdint>

namespace tactus::detail {

/// For the rest of the calling thread's life.
void count_allocations_of_this_thread();

/// By all such threads, since the program began.
std::uint64_t allocations_counted();

}  // namespace tactus::detail
