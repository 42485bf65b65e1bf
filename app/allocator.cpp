// Linked into a server program beside mimalloc, which then serves all of its allocations.
#include <mimalloc.h>

namespace {

/// A shard touches a little of each of thousands of players, so with small pages it spends a tenth
/// of its time walking page tables. MIMALLOC_LARGE_OS_PAGES=0 turns this off.
[[gnu::constructor]] void ask_for_huge_pages() {
    mi_option_set_enabled_default(mi_option_large_os_pages, true);
    // Otherwise each thread's first 32 MB never get them, and matches are built on many threads.
    mi_option_set_default(mi_option_eager_commit_delay, 0);
}

}  // namespace
