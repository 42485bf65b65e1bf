// Notices a game that has crashed or hung its shard, and says which match did it before the process
// dies. Nothing in a process can be trusted after either, so its matches recover on other hosts.
#pragma once

#include <filesystem>

#include <tactus/control/support/periodic_thread.hpp>
#include <tactus/shard/shard_pool.hpp>

namespace tactus::detail {

/// While it lasts, a crash on this thread is the match's. Shards need none.
class CrashContext {
public:
    CrashContext(MatchId match, Step step);
    CrashContext(const CrashContext&) = delete;
    ~CrashContext();
};

/// It takes over the signals of a crash, so a process has one at most.
class Watchdog {
public:
    /// Tells the cluster. It runs on the watchdog's thread, and is given two seconds. The match is
    /// zero if none is to blame.
    using CrashCallback = std::function<void(MatchId crashed_match)>;

    /// With no `patience`, a stuck shard is only counted. The host must outlive it.
    Watchdog(ShardPool& shard_pool, const std::string& host_id,
             const std::filesystem::path& crash_folder, Duration patience, CrashCallback on_crash);
    ~Watchdog();

    /// Those that have not woken for a second.
    int stuck_shards() const { return stuck_shards_; }

private:
    struct Progress {
        std::uint64_t wakes = 0;
        int silent_looks = 0;
    };

    void watch();
    void look_at_shards();

    ShardPool& shard_pool_;
    Duration patience_;
    CrashCallback on_crash_;
    std::vector<Progress> progress_;
    std::atomic<int> stuck_shards_{0};
    std::optional<PeriodicThread> thread_;
};

}  // namespace tactus::detail
