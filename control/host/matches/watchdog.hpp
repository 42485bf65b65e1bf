// Notices a game that has crashed or hung its shard, and says which match did it before the process
// dies. Nothing in a process can be trusted after either, so its matches recover on other hosts.
#pragma once

#include <filesystem>

#include <tactus/control/support/periodic.hpp>
#include <tactus/shard/host.hpp>

namespace tactus::detail {

/// While it lasts, a crash on this thread is the match's. Shards need none.
class Suspect {
public:
    Suspect(MatchId match, Step step);
    Suspect(const Suspect&) = delete;
    ~Suspect();
};

/// It takes over the signals of a crash, so a process has one at most.
class Watchdog {
public:
    /// Tells the cluster. It runs on the watchdog's thread, and is given two seconds. The match is
    /// zero if none is to blame.
    using LastWords = std::function<void(MatchId culprit)>;

    /// With no `patience`, a stuck shard is only counted. The host must outlive it.
    Watchdog(Host& host, const std::string& host_id, const std::filesystem::path& crash_folder,
             Duration patience, LastWords last_words);
    ~Watchdog();

    /// Those that have not woken for a second.
    int stuck_shards() const { return stuck_shards_; }

private:
    struct Pulse {
        std::uint64_t wakes = 0;
        int silent_looks = 0;
    };

    void watch();
    void look_at_shards();

    Host& host_;
    Duration patience_;
    LastWords last_words_;
    std::vector<Pulse> pulses_;
    std::atomic<int> stuck_shards_{0};
    std::optional<Periodic> thread_;
};

}  // namespace tactus::detail
