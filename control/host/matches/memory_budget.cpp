#include <algorithm>

#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/host/matches/memory_budget.hpp>

namespace tactus::detail {
namespace {

/// A thread's stack, and the step in which mimalloc reserves address space for each thread.
constexpr std::int64_t thread_address_space = (8 + 32) << 20;

/// Held back for requests, history and compression. Under a limit on mappings it must also cover a
/// few passing threads, and the allocator's next step, which maps twice its size to align it.
constexpr std::int64_t least_headroom = 32 << 20;
constexpr std::int64_t mapping_headroom = 6 * thread_address_space;
constexpr std::int64_t headroom_divisor = 32;

/// Left even to an allocation whose size is not known beforehand.
constexpr std::int64_t last_resort_headroom = 8 << 20;

/// Each checkpoint thread keeps up to 16 capture buffers, and each thread that changes matches one.
constexpr std::size_t batch_capture_buffers = 16;
constexpr std::int64_t thread_capture_buffers = 16;

}  // namespace

void MemoryBudget::note_threads_started() {
    const std::scoped_lock lock(mutex_);
    threads_to_come_ = 0;
}

std::int64_t MemoryBudget::capture_buffers() const {
    return static_cast<std::int64_t>(
               std::min(charges_.size(), capture_threads_ * batch_capture_buffers)) +
           thread_capture_buffers;
}

std::int64_t MemoryBudget::account() const {
    return charged_ + capture_buffers() * largest_capture_;
}

MemoryBudget::Room MemoryBudget::room() const {
    const std::vector<MemoryLimit> limits = read_limits_();
    const std::scoped_lock lock(mutex_);
    Room least{.limit = {.bytes = INT64_MAX}, .bytes = INT64_MAX, .last_resort_bytes = INT64_MAX};
    for (const MemoryLimit& limit : limits) {
        // A limit that appears while matches run has only the system's figure to begin from.
        const std::int64_t without_matches =
            std::max<std::int64_t>(limit.used_here - most_charged_, 0);
        std::int64_t& baseline = baselines_.try_emplace(limit.kind, without_matches).first->second;
        baseline = most_charged_ == 0 && !has_begun_building_ ? limit.used_here : baseline;

        const std::int64_t freed =
            (limit.counts_mappings() ? most_charged_ : most_resident_) - charged_;
        const std::int64_t unused = limit.bytes - limit.used_by_others -
                                    std::max(baseline + account(), limit.used_here - freed);
        const std::int64_t headroom =
            limit.counts_mappings() ? mapping_headroom + threads_to_come_ * thread_address_space
                                    : std::max(least_headroom, limit.bytes / headroom_divisor);
        if (unused - headroom < least.bytes) {
            least.limit = limit;
            least.bytes = unused - headroom;
        }
        if (limit.kind != MemoryLimit::Kind::configured) {
            least.last_resort_bytes =
                std::min(least.last_resort_bytes, unused - last_resort_headroom);
        }
    }
    least.bytes = std::max<std::int64_t>(least.bytes, 0);
    return least;
}

std::int64_t MemoryBudget::charged() const {
    const std::scoped_lock lock(mutex_);
    return account();
}

NoRoom MemoryBudget::refusal(const Room& room, const std::string& what, std::int64_t bytes) {
    return NoRoom("this host has no memory for " + what +
                  (bytes > 0 ? ", which takes " + mebibytes(bytes) : "") + ": " +
                  std::string(room.limit.name()) + " of " + mebibytes(room.limit.bytes) +
                  " leaves room for " + mebibytes(room.bytes));
}

void MemoryBudget::change(std::int64_t bytes) {
    charged_ += bytes;
    most_charged_ = std::max(most_charged_, charged_);
    most_resident_ = std::max(most_resident_, charged_);
}

std::shared_ptr<void> MemoryBudget::charge(MatchId match, std::int64_t bytes,
                                           std::int64_t capture_bytes) {
    std::unique_lock lock(mutex_);
    const auto entry = charges_.emplace(match, bytes);
    change(bytes);
    largest_capture_ = std::max(largest_capture_, capture_bytes);
    lock.unlock();
    return {nullptr, [this, entry](void*) {
                const std::scoped_lock releasing(mutex_);
                change(-entry->second);
                charges_.erase(entry);
            }};
}

void MemoryBudget::add(MatchId match, std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (const auto [first, end] = charges_.equal_range(match); first != end) {
        std::prev(end)->second += bytes;
        change(bytes);
    }
}

std::int64_t MemoryBudget::charge_of(MatchId match) const {
    const std::scoped_lock lock(mutex_);
    const auto [first, end] = charges_.equal_range(match);
    return first == end ? 0 : std::prev(end)->second;
}

std::int64_t MemoryBudget::known_size(const std::string& map, Part part) const {
    const std::scoped_lock lock(mutex_);
    const auto size = sizes_.find({map, part});
    return size == sizes_.end() ? 0 : size->second;
}

void MemoryBudget::note_size(const std::string& map, Part part, std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    sizes_[{map, part}] = bytes;
}

void MemoryBudget::forget_sizes(const std::string& map) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(sizes_, [&](const auto& size) { return size.first.first == map; });
}

std::int64_t MemoryBudget::growth_for_capture(std::int64_t capture_bytes) const {
    const std::scoped_lock lock(mutex_);
    return capture_buffers() * std::max<std::int64_t>(capture_bytes - largest_capture_, 0);
}

void MemoryBudget::note_building() {
    const std::scoped_lock lock(mutex_);
    has_begun_building_ = true;
}

void MemoryBudget::note_discarded(std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    most_charged_ = std::max(most_charged_, charged_ + bytes);
    most_resident_ = std::max(most_resident_, charged_ + bytes);
}

std::int64_t MemoryBudget::kept() const {
    const std::scoped_lock lock(mutex_);
    return most_resident_ - charged_;
}

void MemoryBudget::note_given_back() {
    const std::scoped_lock lock(mutex_);
    most_resident_ = charged_;
}

void MemoryBudget::note_exhaustion() {
    const std::scoped_lock lock(mutex_);
    most_charged_ = most_resident_ = charged_;
}

}  // namespace tactus::detail
