// The CPU time of each thread of a process.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include <tactus/core/time.hpp>

namespace tactus::detail::bench {

struct ThreadTime {
    std::string name;
    Duration cpu{};
};

/// By thread id.
using ThreadTimes = std::map<int, ThreadTime>;

inline ThreadTimes read_thread_times(int process) {
    ThreadTimes times;
    for (const auto& task :
         std::filesystem::directory_iterator("/proc/" + std::to_string(process) + "/task")) {
        ThreadTime& thread = times[std::stoi(task.path().filename())];
        std::getline(std::ifstream(task.path() / "comm"), thread.name);
        std::int64_t nanoseconds = 0;
        std::ifstream(task.path() / "schedstat") >> nanoseconds;
        thread.cpu = Duration{nanoseconds};
    }
    return times;
}

/// What each thread has used since `before`.
inline ThreadTimes read_thread_times(int process, const ThreadTimes& before) {
    ThreadTimes times = read_thread_times(process);
    for (auto& [id, thread] : times) {
        thread.cpu -= before.contains(id) ? before.at(id).cpu : Duration{};
    }
    return times;
}

/// The share of all their time that went to threads other than shards.
inline double control_share_of(const ThreadTimes& times) {
    Duration control{};
    Duration all{};
    for (const auto& [id, thread] : times) {
        control += thread.name.starts_with("shard-") ? Duration{} : thread.cpu;
        all += thread.cpu;
    }
    return to_seconds(control) / to_seconds(all);
}

}  // namespace tactus::detail::bench
