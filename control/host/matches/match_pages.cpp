#include <linux/mman.h>
#include <sys/mman.h>
#include <unistd.h>

#include <tactus/control/host/matches/match_pages.hpp>
#include <tactus/control/support/heap.hpp>

namespace tactus::detail {
namespace {

/// With less to spare than this, huge pages are worth more than the memory.
constexpr std::size_t least_spare_bytes = 4 << 20;

/// Memory is brought in for this many seats at a time.
constexpr int seats_at_once = 16;

/// It is only advice: where the system does not take it, pages are small, or come at first use.
void advise(std::uintptr_t start, std::uintptr_t end, int advice) {
    if (start < end) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        ::madvise(reinterpret_cast<void*>(start), end - start, advice);
    }
}

void advise_huge_pages(const AllocationMeter& meter, int advice) {
    for (const std::uintptr_t page : meter.huge_pages()) {
        advise(page, page + AllocationMeter::huge_page_bytes, advice);
    }
}

std::uintptr_t page_below(std::uintptr_t address) {
    return address & ~(static_cast<std::uintptr_t>(getpagesize()) - 1);
}

std::uintptr_t page_above(std::uintptr_t address) {
    return page_below(address + getpagesize() - 1);
}

}  // namespace

/// Joins the runs that touch, and are for the same seat.
std::vector<MatchPages::Run> MatchPages::joined(std::vector<Run> runs) {
    std::ranges::sort(runs, {},
                      [](const Run& run) { return std::pair(-run.first_seat, run.start); });
    std::vector<Run> all;
    for (const Run& run : runs) {
        if (!all.empty() && all.back().first_seat == run.first_seat &&
            all.back().end == run.start) {
            all.back().end = run.end;
        } else {
            all.push_back(run);
        }
    }
    return all;
}

MatchPages::MatchPages(Match& made, const AllocationMeter& meter) {
    // A game may have an `operator new` of its own, whose blocks are not ours to measure.
    if (!AllocationMeter::is_reported_to) {
        return;
    }
    std::vector<Run> runs;
    std::size_t spare_bytes = 0;
    made.each_spare([&](const SpareMemory& spare) {
        if (spare.bytes.empty()) {
            return;
        }
        // With the allocator's padding, so that neighbours touch.
        const void* const block = spare.bytes.data();
        const std::size_t size =
            std::max(spare.is_whole_allocation ? Heap::usable_size(block) : 0, spare.bytes.size());
        const auto start = reinterpret_cast<std::uintptr_t>(block);
        runs.push_back({spare.first_seat / seats_at_once * seats_at_once, start, start + size});
        spare_bytes += size;
    });
    absent_ = joined(runs);
    if (spare_bytes < least_spare_bytes) {
        cover(made.map().seats());
        // Only now: gathering copies the memory, and a tick that touched it would have to wait.
        if (Heap::allows_huge_pages) {
            advise_huge_pages(meter, MADV_HUGEPAGE);
            advise_huge_pages(meter, MADV_COLLAPSE);
        }
        return;
    }
    // Or the system might gather these into huge pages by itself, which would fill them.
    advise_huge_pages(meter, MADV_NOHUGEPAGE);
    std::ranges::for_each(runs, [](Run& run) { run.first_seat = 0; });
    for (const Run& run : joined(runs)) {
        advise(page_above(run.start), page_below(run.end), MADV_DONTNEED);
    }
}

void MatchPages::cover(int seats) {
    const std::scoped_lock lock(mutex_);
    for (; !absent_.empty() && absent_.back().first_seat < seats; absent_.pop_back()) {
        advise(page_below(absent_.back().start), page_above(absent_.back().end),
               MADV_POPULATE_WRITE);
    }
    if (absent_.empty()) {
        absent_.shrink_to_fit();
    }
}

void MatchPages::cover_taken(const Match& match) {
    int seats = match.roster().size();
    while (seats > 0 && match.roster()[seat_at(seats - 1)].status == Occupant::Status::vacant) {
        --seats;
    }
    cover(std::max(seats, match.spectators() != nullptr ? 1 : 0));
}

}  // namespace tactus::detail
