// Admission by memory: what a host's matches take, against what its limits leave.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <tactus/control/host/matches/memory_limits.hpp>
#include <tactus/control/host/matches/no_room.hpp>
#include <tactus/core/ids.hpp>

namespace tactus::detail {

/// The system's figures alone will not do: the allocator keeps what a match has freed, and a new
/// match has yet to touch much of what it has. So the budget also keeps an account, and goes by
/// whichever shows less room. All figures are in bytes. Any thread may call it.
class MemoryBudget {
public:
    struct Room {
        MemoryLimit limit;  ///< The one that leaves the least.
        std::int64_t bytes = 0;

        /// What could be allocated before the system stepped in, with nothing held back.
        std::int64_t last_resort_bytes = 0;
    };

    /// What is allocated for a match, each at its own time.
    enum class Part : std::uint8_t { match, spectators };

    /// `threads_to_come` is how many the host starts after it has resumed its matches.
    explicit MemoryBudget(std::function<std::vector<MemoryLimit>()> read_limits,
                          int threads_to_come = 0, int capture_threads = 1)
        : read_limits_(std::move(read_limits)),
          threads_to_come_(threads_to_come),
          capture_threads_(capture_threads) {}

    void note_threads_started();

    Room room() const;
    std::int64_t charged() const;

    /// The error for `what`, such as "a match of realm", which takes `bytes` and does not fit.
    static NoRoom refusal(const Room& room, const std::string& what, std::int64_t bytes);

    /// Counts one copy of a match until the result is destroyed, which must be before the budget
    /// is. `capture_bytes` is the size of a buffer that its checkpoints are taken into.
    std::shared_ptr<void> charge(MatchId match, std::int64_t bytes, std::int64_t capture_bytes);

    /// Counts more for the latest copy of the match.
    void add(MatchId match, std::int64_t bytes);

    /// What the latest copy of the match is charged. Zero if there is none.
    std::int64_t charge_of(MatchId match) const;

    /// What the part took when it was last made for a map of this name. Zero if it never was.
    std::int64_t known_size(const std::string& map, Part part) const;
    void note_size(const std::string& map, Part part, std::int64_t bytes);

    /// After a reload has changed the map, which may no longer be too large.
    void forget_sizes(const std::string& map);

    /// What the capture buffers would grow by, if a match needed them this large.
    std::int64_t growth_for_capture(std::int64_t capture_bytes) const;

    /// From now on, what the process uses may include a match that is not charged yet.
    void note_building();

    /// Something was built and freed without being charged. The allocator keeps it for the next.
    void note_discarded(std::int64_t bytes);

    /// What matches have freed, and the allocator has not been made to give back.
    std::int64_t kept() const;
    void note_given_back();

    /// An allocation has failed, so what was freed earlier is evidently not there to be used again.
    void note_exhaustion();

private:
    std::int64_t capture_buffers() const;
    std::int64_t account() const;
    void change(std::int64_t bytes);

    std::function<std::vector<MemoryLimit>()> read_limits_;
    mutable std::mutex mutex_;
    int threads_to_come_;
    int capture_threads_;
    bool has_begun_building_ = false;
    std::multimap<MatchId, std::int64_t> charges_;  ///< A match's copies are in order of age.
    std::int64_t charged_ = 0;
    std::int64_t most_charged_ = 0;
    std::int64_t most_resident_ = 0;  ///< The same since memory was given back, which stays mapped.
    std::int64_t largest_capture_ = 0;
    std::map<std::pair<std::string, Part>, std::int64_t> sizes_;

    /// What the process used under each limit before it had any match.
    mutable std::map<MemoryLimit::Kind, std::int64_t> baselines_;
};

}  // namespace tactus::detail
